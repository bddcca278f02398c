import { queryClient, refresh } from "@/api/cache";
import { api, byId, reply } from "@/api/client";
import { workflowQuery } from "@/api/queries";
import type { Editor } from "@/features/editor/editor";
import { t } from "@/i18n";
import { toast } from "@/ui/toast";

/** Saves `source` as the version after `base`. The server refuses if that is no longer the latest. */
export async function saveVersion(editor: Editor, source: string, base: number, note?: string) {
  const typed = editor.state.source;
  const body = { source, base_version: base, note };
  const saved = await reply(api.PUT("/api/workflows/{id}", { ...byId(editor.id), body }));
  // What was typed while the request was under way stays as a draft.
  editor.rebase(saved, editor.state.source === typed ? saved.source : editor.state.source);
  queryClient.setQueryData(workflowQuery(editor.id).queryKey, saved);
  void refresh("workflow", editor.id, "versions");
  toast.done(t("Saved as version {{version}}", { version: saved.version }));
}
