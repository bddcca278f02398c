import { api, byId, reply } from "@/api/client";
import { useEditor } from "@/features/editor/context";
import { isDirty } from "@/features/editor/editor";
import type { Data } from "@/lib/json";
import { useRun } from "./context";

/** Starts a run of what is on the screen: the draft if there is one, or else the saved workflow. */
export function useStart() {
  const editor = useEditor();
  const run = useRun();
  const assistant = async () => {
    if (!isDirty(editor.state)) return editor.id;
    const body = { source: editor.state.source };
    return (await reply(api.POST("/api/workflows/{id}/drafts", { ...byId(editor.id), body }))).assistant_id;
  };
  return (input: Data, context: Data, step?: boolean) => {
    const { nodes } = editor.state.workflow;
    run.store.setState(({ breakpoints }) => ({
      breakpoints: breakpoints.filter((name) => Object.hasOwn(nodes, name)),
    }));
    return run.start(assistant, input, context, step);
  };
}
