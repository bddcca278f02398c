import type { LinkProps } from "@tanstack/react-router";
import { Database, Inbox, type LucideIcon, Plug, ScrollText, Send, Users, Workflow } from "lucide-react";
import type { ComponentType } from "react";
import type { Schemas } from "@/api/client";
import { FailureMark } from "@/features/channels/FailureMark";
import { InboxCount } from "@/features/inbox/InboxCount";
import { t } from "@/i18n";

export interface Destination {
  to: LinkProps["to"];
  label: string;
  icon: LucideIcon;
  /** Who is offered it. Default: everyone. */
  roles?: Schemas["Role"][];
  /** Shown beside the label, such as a count. */
  badge?: ComponentType;
}

export const DESTINATIONS: Destination[] = [
  { to: "/workflows", label: t("Workflows"), icon: Workflow },
  { to: "/inbox", label: t("Inbox"), icon: Inbox, badge: InboxCount },
  { to: "/store", label: t("Store"), icon: Database },
  { to: "/connections", label: t("Connections"), icon: Plug, roles: ["admin"] },
  { to: "/channels", label: t("Channels"), icon: Send, roles: ["admin"], badge: FailureMark },
  { to: "/users", label: t("Users"), icon: Users, roles: ["admin"] },
  { to: "/audit", label: t("Audit log"), icon: ScrollText, roles: ["admin"] },
];
