import { CalendarClock, KeyRound, User, UserRound } from "lucide-react";
import type { Schemas } from "@/api/client";
import { t } from "@/i18n";
import { Badge, type Tone } from "@/ui/Badge";

export const STATUSES: Record<Schemas["RunStatus"], string> = {
  success: t("Finished"),
  waiting: t("Paused"),
  error: t("Failed"),
  running: t("Running"),
  pending: t("Queued"),
  cancelled: t("Stopped"),
};
const TONES: Record<Schemas["RunStatus"], Tone> = {
  success: "good",
  waiting: "warn",
  error: "bad",
  running: "accent",
  pending: "plain",
  cancelled: "plain",
};

export const CALLERS: Record<Schemas["CallerKind"], string> = {
  user: t("User"),
  token: t("Token"),
  end_user: t("End user"),
  cron: t("Schedule"),
};
const CALLER_ICONS = { user: User, token: KeyRound, end_user: UserRound, cron: CalendarClock };

export const RunStatus = ({ status }: Schemas["RunSummary"]) => <Badge tone={TONES[status]}>{STATUSES[status]}</Badge>;

export const RunVersion = ({ draft, version }: Schemas["RunSummary"]) => (
  <Badge>{draft ? t("Draft") : `v${version}`}</Badge>
);

export function Caller({ caller: { kind, name } }: Schemas["RunSummary"]) {
  const Icon = CALLER_ICONS[kind];
  return (
    <span className="flex max-w-56 items-center gap-1.5">
      <Icon role="img" aria-label={CALLERS[kind]} className="size-3.5 text-muted" />
      <span className="truncate">{name ?? CALLERS[kind]}</span>
    </span>
  );
}
