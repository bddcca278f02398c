import { createContext, use } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/shallow";
import { diagnosticsAt } from "@/model/diagnostics";
import type { Path } from "@/model/workflow";
import type { Editor, EditorState } from "./editor";

export const EditorContext = createContext<Editor | null>(null);

export const useEditor = () => use(EditorContext) as Editor;

export function useEditorState<T>(selector: (state: EditorState) => T): T {
  return useStore(useEditor().store, useShallow(selector));
}

export function useEditable(): boolean {
  const { readOnly } = useEditor();
  return useEditorState(({ drawable }) => drawable && !readOnly);
}

export const useDiagnostics = (path: Path, exact?: boolean) =>
  useEditorState(({ diagnostics }) => diagnosticsAt(diagnostics, path, exact));
