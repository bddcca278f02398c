import { queryOptions } from "@tanstack/react-query";
import { Blocks, Globe, type LucideIcon, Mail, MessageSquare, Sparkles } from "lucide-react";
import { api, reply } from "@/api/client";
import { t } from "@/i18n";
import type { Schema } from "@/model/schema";

/** The schema of each kind of connection. The forms are made from them, so a new kind needs nothing here. */
export const kindsQuery = queryOptions({
  queryKey: ["connection kinds"],
  queryFn: async () => {
    const { oneOf = [] } = (await reply(api.GET("/api/connections/schema"))) as Schema;
    return new Map(oneOf.map((schema) => [schema.properties?.kind?.const as string, schema]));
  },
  staleTime: Number.POSITIVE_INFINITY,
});

const ICONS: Record<string, LucideIcon> = { model: Sparkles, http: Globe, mcp: Blocks, mcp_stdio: Blocks, smtp: Mail };

export const iconOf = (kind: string) => ICONS[kind] ?? MessageSquare;

const LABELS: Record<string, string> = {
  api: t("API"),
  api_key: t("API key"),
  base_url: t("Base URL"),
  bot_token: t("Bot token"),
  from: t("From"),
  host: t("Host"),
  password: t("Password"),
  port: t("Port"),
  provider: t("Provider"),
  secret_headers: t("Secret headers"),
  secret_query: t("Secret query parameters"),
  security: t("Security"),
  signing_secret: t("Signing secret"),
  stall_seconds: t("Stall timeout, in seconds"),
  token: t("Token"),
  url: t("URL"),
  username: t("User name"),
  webhook_url: t("Webhook URL"),
};

export const labelOf = (key: string) => LABELS[key] ?? key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");

/** The settings that wait under "More settings" until they are used. */
export const RARE = new Set(["api", "stall_seconds", "secret_headers", "secret_query"]);
