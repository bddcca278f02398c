import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const color = (name: string) => `var(--color-${name})`;
const wash = (name: string, percent: number) => `color-mix(in srgb, ${color(name)} ${percent}%, transparent)`;

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.operatorKeyword], color: color("violet") },
  { tag: [tags.string, tags.special(tags.string)], color: color("good") },
  { tag: [tags.number, tags.bool, tags.null], color: color("warn") },
  { tag: [tags.propertyName, tags.function(tags.variableName)], color: color("blue") },
  { tag: [tags.comment, tags.meta], color: color("muted") },
]);

const look = EditorView.theme({
  "&": { maxHeight: "inherit", height: "100%", fontSize: "12px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", fontVariantLigatures: "none", lineHeight: "20px" },
  ".cm-content": { caretColor: color("ink"), padding: "var(--pad) 0", minHeight: "var(--least)" },
  ".cm-line": { padding: "0 10px" },
  ".cm-placeholder": { color: color("muted") },
  ".cm-gutters": { background: color("surface"), color: color("muted"), border: "none", paddingLeft: "6px" },
  ".cm-template": { background: wash("accent", 9), borderRadius: "4px", padding: "1px 0" },
  ".cm-marked": { background: wash("accent", 9) },
  ".cm-tooltip": {
    background: color("raised"),
    border: `1px solid ${color("line")}`,
    borderRadius: "8px",
    boxShadow: "var(--shadow-float)",
    overflow: "hidden",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--font-mono)", padding: "4px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 8px", borderRadius: "5px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: wash("accent", 15), color: color("ink") },
  ".cm-completionDetail": { color: color("muted"), fontStyle: "normal", float: "right", marginLeft: "16px" },
  ".cm-completionMatchedText": { textDecoration: "none", fontWeight: "700" },
  ".cm-panels": { background: color("subtle"), color: color("ink"), borderColor: color("line") },
  ".cm-button, .cm-textfield": { background: color("surface"), borderColor: color("line-strong"), borderRadius: "6px" },
  ".cm-deletedChunk": { background: wash("bad", 10), paddingLeft: "10px" },
  "&.cm-merge-b .cm-changedLine": { background: wash("good", 10) },
  "&.cm-merge-b .cm-changedText": { background: wash("good", 14) },
  "&.cm-merge-b .cm-deletedText, .cm-deletedChunk .cm-deletedText": { background: wash("bad", 14) },
  "& .cm-collapsedLines": { background: color("subtle"), color: color("muted") },
});

/** For templates, which are mostly words. */
export const prose = EditorView.theme({
  "& .cm-content": { fontFamily: "var(--font-sans)", fontSize: "13px" },
  ".cm-template": { fontFamily: "var(--font-mono)", fontSize: "12px" },
});

export const theme = [look, syntaxHighlighting(highlighting)];
