import type { Schemas } from "@/api/client";
import { t } from "@/i18n";
import { dataOf, listOf, textOf } from "@/model/workflow";
import { Badge, type Tone } from "@/ui/Badge";

export type Question = Schemas["ApprovalQuestion"];

const STATUSES: Record<string, [string, Tone]> = {
  open: [t("Waiting"), "warn"],
  approved: [t("Approved"), "good"],
  rejected: [t("Rejected"), "bad"],
  answered: [t("Answered"), "accent"],
  expired: [t("Expired"), "plain"],
  withdrawn: [t("Withdrawn"), "plain"],
};

export const PLACES: Record<string, string> = {
  inbox: t("Inbox"),
  api: t("API"),
  slack: "Slack",
  telegram: "Telegram",
  email: t("Email"),
  teams: "Microsoft Teams",
  webhook: t("Webhook"),
  deadline: t("Deadline"),
};

export function Status({ status }: { status: string }) {
  const [label, tone] = STATUSES[status] ?? [status, "plain"];
  return <Badge tone={tone}>{label}</Badge>;
}

/** What is asked; for tool calls, in the reader's language. */
export function headline({ question, value }: Question): string {
  const tools = listOf(dataOf(value).action_requests).map((request) => textOf(dataOf(request).name));
  return tools.length > 0 ? t("May the agent call {{name}}?", { name: tools.join(", ") }) : question;
}
