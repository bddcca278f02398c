import { t } from "@/i18n";
import type { EdgeKind } from "@/model/edges";
import { END, START } from "@/model/workflow";

export const EDGE_KINDS: Record<EdgeKind, { label: string; word: string; hint: string; color: string }> = {
  always: { label: t("Always"), word: "", hint: t("Fires whenever the node finishes."), color: "text-muted" },
  when: {
    label: t("If a condition holds"),
    word: t("if"),
    hint: t("Every edge whose condition holds fires."),
    color: "text-accent",
  },
  otherwise: {
    label: t("Otherwise"),
    word: t("otherwise"),
    hint: t("Fires if no condition of the same node held."),
    color: "text-accent",
  },
  each: {
    label: t("For each item of a list"),
    word: t("each"),
    hint: t("Runs the next node once for each item, in parallel."),
    color: "text-teal",
  },
  on_error: {
    label: t("On error"),
    word: t("on error"),
    hint: t("Fires if the node fails, instead of its other edges."),
    color: "text-bad",
  },
  join: {
    label: t("After several nodes"),
    word: t("wait for all"),
    hint: t("Fires once all of them have finished."),
    color: "text-violet",
  },
};

export function nodeLabel(name: string): string {
  if (name === START) return t("Start");
  return name === END ? t("End") : name;
}
