import clsx from "clsx";
import {
  Blocks,
  Bot,
  Box,
  CodeXml,
  Database,
  Globe,
  type LucideIcon,
  Mail,
  OctagonX,
  PenLine,
  Sparkles,
  Timer,
  UserCheck,
  Workflow,
} from "lucide-react";
import { t } from "@/i18n";

interface NodeType {
  label: string;
  icon: LucideIcon;
  /** A class that sets the text's colour. */
  color: string;
  group: string;
}

const [AI, PEOPLE, LOGIC, DATA] = [t("AI"), t("People"), t("Logic"), t("Data")];

export const NODE_TYPES = new Map<string, NodeType>([
  ["llm", { label: t("Model"), icon: Sparkles, color: "text-violet", group: AI }],
  ["agent", { label: t("Agent"), icon: Bot, color: "text-violet", group: AI }],
  ["human", { label: t("Human"), icon: UserCheck, color: "text-warn", group: PEOPLE }],
  ["email", { label: t("Email"), icon: Mail, color: "text-pink", group: PEOPLE }],
  ["set", { label: t("Set"), icon: PenLine, color: "text-blue", group: LOGIC }],
  ["code", { label: t("Code"), icon: CodeXml, color: "text-blue", group: LOGIC }],
  ["workflow", { label: t("Sub-workflow"), icon: Workflow, color: "text-blue", group: LOGIC }],
  ["wait", { label: t("Wait"), icon: Timer, color: "text-blue", group: LOGIC }],
  ["fail", { label: t("Fail"), icon: OctagonX, color: "text-bad", group: LOGIC }],
  ["http", { label: t("HTTP request"), icon: Globe, color: "text-teal", group: DATA }],
  ["mcp", { label: t("MCP tool"), icon: Blocks, color: "text-teal", group: DATA }],
  ["store", { label: t("Store"), icon: Database, color: "text-teal", group: DATA }],
]);

export const nodeType = (type: unknown): NodeType =>
  NODE_TYPES.get(type as string) ?? { label: t("Unknown type"), icon: Box, color: "text-muted", group: LOGIC };

export function NodeIcon({ type, small }: { type: unknown; small?: boolean }) {
  const { icon: Icon, color } = nodeType(type);
  return (
    <span
      className={clsx(
        "tint grid shrink-0 place-items-center",
        color,
        small ? "size-6 rounded-md" : "size-9 rounded-lg",
      )}
    >
      <Icon className={small ? "size-3.5" : "size-4.5"} />
    </span>
  );
}
