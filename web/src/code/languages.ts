import { closeBrackets } from "@codemirror/autocomplete";
import { javascriptLanguage } from "@codemirror/lang-javascript";
import { jinjaLanguage } from "@codemirror/lang-jinja";
import { pythonLanguage } from "@codemirror/lang-python";
import { yamlLanguage } from "@codemirror/lang-yaml";
import { indentUnit } from "@codemirror/language";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import { Decoration, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

import { prose } from "./theme";

const marker = new MatchDecorator({
  regexp: /\{\{.*?\}\}|\{%.*?%\}/g,
  decoration: Decoration.mark({ class: "cm-template" }),
});

const templateMarks = ViewPlugin.define(
  (view) => ({
    marks: marker.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = marker.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

/** Prose has lone quotes and brackets, so only braces close themselves. */
const closeBraces = [
  closeBrackets(),
  Prec.high(EditorState.languageData.of(() => [{ closeBrackets: { brackets: ["{"] } }])),
];

export const LANGUAGES = {
  text: [],
  template: [prose, jinjaLanguage, templateMarks, closeBraces],
  // Jinja's parser takes whole templates only, and its expressions read like Python's.
  expression: pythonLanguage,
  yaml: [yamlLanguage, templateMarks],
  python: [pythonLanguage, indentUnit.of("    "), closeBrackets()],
  javascript: javascriptLanguage,
} satisfies Record<string, Extension>;

export type Language = keyof typeof LANGUAGES;
