import { CircleCheck, CirclePause, CircleX, LoaderCircle, MessageCircleQuestion } from "lucide-react";
import { t } from "@/i18n";
import type { Status } from "./trace";

const LOOKS = {
  running: { Icon: LoaderCircle, className: "animate-spin text-accent", label: t("Running") },
  done: { Icon: CircleCheck, className: "text-good", label: t("Finished") },
  waiting: { Icon: MessageCircleQuestion, className: "text-warn", label: t("Waiting") },
  paused: { Icon: CirclePause, className: "text-warn", label: t("Paused") },
  failed: { Icon: CircleX, className: "text-bad", label: t("Failed") },
};

export function TaskIcon({ status }: { status: Status }) {
  const { Icon, className, label } = LOOKS[status];
  return <Icon role="img" aria-label={label} className={className} />;
}
