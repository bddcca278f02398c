import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES, type Tone } from "./Badge";

const ICONS = { plain: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Notice({ tone = "plain", action, children }: { tone?: Tone; action?: ReactNode; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx("flex items-start gap-2 rounded-lg border border-current/20 bg-current/6 px-3 py-2", TONES[tone])}
    >
      <Icon className="mt-0.5" />
      <div className="wrap-anywhere min-w-0 grow whitespace-pre-wrap text-ink">{children}</div>
      {action && <div className="-my-1 -mr-2 shrink-0">{action}</div>}
    </div>
  );
}
