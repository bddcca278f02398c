import { useReactFlow } from "@xyflow/react";
import { useEffect, useEffectEvent } from "react";
import { FIT } from "@/features/canvas/CanvasControls";
import { useRun } from "@/features/run/context";
import { focusStartForm } from "@/features/run/StartForm";
import { t } from "@/i18n";
import { chordOf, isTyping } from "@/lib/keys";
import { arrangeNodes, copySelection, duplicateSelection, paste, removeSelection } from "./commands";
import { useEditor } from "./context";

export const SHORTCUTS: [keys: string, meaning: string][] = [
  ["N", t("Add a node")],
  ["Mod S", t("Save")],
  ["Mod Enter", t("Run")],
  ["Mod Z", t("Undo")],
  ["Mod Shift Z", t("Redo")],
  ["Mod C", t("Copy")],
  ["Mod X", t("Cut")],
  ["Mod V", t("Paste")],
  ["Mod D", t("Duplicate")],
  ["Mod A", t("Select all")],
  ["Shift", t("Hold it to click or drag over several nodes")],
  ["Delete", t("Delete")],
  ["B", t("Pause before this node")],
  ["L", t("Tidy up")],
  ["F", t("Fit to the screen")],
  ["?", t("Keyboard shortcuts")],
];

export function useShortcuts(dialogs: { pick: () => void; help: () => void }) {
  const editor = useEditor();
  const run = useRun();
  const flow = useReactFlow();

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const chord = chordOf(event);
    if (chord === "mod enter" && !event.defaultPrevented) {
      editor.show("run");
      return focusStartForm();
    }
    const { positions, selection } = editor.state;
    const actions: Record<string, () => unknown> = {
      n: dialogs.pick,
      "shift ?": dialogs.help,
      "mod z": () => editor.undo(),
      "mod shift z": () => editor.redo(),
      "mod y": () => editor.redo(),
      "mod d": () => duplicateSelection(editor),
      "mod a": () => editor.select({ nodes: [...positions.keys()] }),
      delete: () => removeSelection(editor),
      backspace: () => removeSelection(editor),
      escape: () => editor.select({}),
      b: () =>
        selection.nodes.filter((name) => name in editor.state.workflow.nodes).map((name) => run.toggleBreakpoint(name)),
      l: () => arrangeNodes(editor),
      f: () => flow.fitView({ ...FIT, duration: 200 }),
    };
    if (isTyping(event) || !actions[chord]) return;
    event.preventDefault();
    actions[chord]();
  });

  const onClipboard = useEffectEvent((event: ClipboardEvent) => {
    if (isTyping(event)) return;
    if (event.type === "paste") return paste(editor, event.clipboardData?.getData("text/plain"));
    const text = !getSelection()?.toString() && copySelection(editor);
    if (!text) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
    if (event.type === "cut") removeSelection(editor);
  });

  useEffect(() => {
    const listening = new AbortController();
    document.addEventListener("keydown", onKey, listening);
    for (const type of ["copy", "cut", "paste"] as const) document.addEventListener(type, onClipboard, listening);
    return () => listening.abort();
  }, []);
}
