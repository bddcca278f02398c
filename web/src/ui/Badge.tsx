import clsx from "clsx";
import type { ReactNode } from "react";

export const TONES = {
  plain: "text-muted",
  accent: "text-accent",
  good: "text-good",
  warn: "text-warn",
  bad: "text-bad",
};
export type Tone = keyof typeof TONES;

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={clsx(
        "tint inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded-md px-1.5 font-medium text-xs [&>svg]:size-3",
        TONES[tone],
      )}
    >
      {children}
    </span>
  );
}
