import { acceptCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { unifiedMergeView } from "@codemirror/merge";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { t } from "@/i18n";
import type { CodeProps } from "./Code";
import { completion } from "./completion";
import { LANGUAGES } from "./languages";
import { markedLines, markLines, underline } from "./marks";
import { theme } from "./theme";

const fromProps = Annotation.define<true>();
const phrases = EditorState.phrases.of({ "$ unchanged lines": t("$ unchanged lines") });

export default function Mirror(props: CodeProps) {
  const { value, language, label, hint, numbered, original, diagnostics, marked } = props;
  const readOnly = !props.onChange;
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const latest = useEffectEvent(() => props);

  useLayoutEffect(() => {
    const extensions: Extension[] = [theme, phrases, LANGUAGES[language], markedLines, history()];
    const keys = [{ key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap];
    // Where Tab indents, Escape and then Tab leaves.
    if (!readOnly && (numbered || language === "python")) keys.push(indentWithTab);
    extensions.push(
      keymap.of(numbered ? [...keys, ...searchKeymap] : keys),
      numbered ? lineNumbers() : EditorView.lineWrapping,
      tooltips({ position: "fixed" }),
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions[0]?.annotation(fromProps)) latest().onChange?.(state.doc.toString());
      }),
    );
    if (hint) extensions.push(placeholder(hint));
    if (latest().scope) extensions.push(completion(() => latest().scope?.() ?? {}, language === "expression"));
    if (original !== undefined) {
      extensions.push(unifiedMergeView({ original, mergeControls: false, collapseUnchanged: { margin: 6 } }));
    }
    const created = new EditorView({ doc: latest().value, extensions, parent: host.current as HTMLElement });
    setView(created);
    return () => created.destroy();
  }, [language, label, hint, numbered, readOnly, original]);

  useLayoutEffect(() => {
    if (!view || view.state.doc.eq(view.state.toText(value))) return;
    const changes = { from: 0, to: view.state.doc.length, insert: value };
    view.dispatch({ changes, annotations: [fromProps.of(true), Transaction.addToHistory.of(false)] });
  }, [view, value]);

  useEffect(() => view && diagnostics && underline(view, diagnostics), [view, diagnostics]);

  const [first, last] = marked ?? [];
  useEffect(() => view && markLines(view, first, last), [view, first, last]);

  return <div ref={host} className="h-full max-h-[inherit]" />;
}
