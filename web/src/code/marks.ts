import { setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { clamp, range } from "es-toolkit";
import type { Diagnostic } from "@/model/diagnostics";

const setMarked = StateEffect.define<number[]>();
const mark = Decoration.line({ class: "cm-marked" });

export const markedLines = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, changes }) {
    const starts = effects.find((effect) => effect.is(setMarked))?.value as number[] | undefined;
    return starts ? Decoration.set(starts.map((start) => mark.range(start))) : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

const lineAt = ({ state: { doc } }: EditorView, number: number) => doc.line(clamp(number, 1, doc.lines));

/** Highlights these lines, counted from 1, and brings them into view. */
export function markLines(view: EditorView, first?: number, last = first) {
  const starts = first && last ? range(first, last + 1).map((number) => lineAt(view, number).from) : [];
  const scroll = starts.slice(0, 1).map((start) => EditorView.scrollIntoView(start, { y: "start", yMargin: 120 }));
  view.dispatch({ effects: [setMarked.of(starts), ...scroll] });
}

export function underline(view: EditorView, diagnostics: Diagnostic[]) {
  const placed = diagnostics.map(({ line, column, severity, message }) => {
    const { from, to } = lineAt(view, line);
    return { from: Math.min(from + column - 1, to), to, severity, message };
  });
  view.dispatch(setDiagnostics(view.state, placed));
}
