// What keeps an open workflow in step with the server and with the browser's storage.
import { debounce } from "es-toolkit";
import { useEffect } from "react";
import { api, reply } from "@/api/client";
import { useUser } from "@/features/auth/session";
import { keepDraft, readDraft, type Saved } from "@/features/editor/drafts";
import { type Editor, isDirty } from "@/features/editor/editor";
import type { RunSession } from "@/features/run/session";
import { t } from "@/i18n";
import { toast } from "@/ui/toast";

const VALIDATION_DELAY_MS = 200;

export function useKeepDraft(editor: Editor) {
  const userId = useUser().id;
  useEffect(() => {
    if (editor.readOnly) return;
    let kept = true;
    let adopting = false;
    const unsubscribe = editor.store.subscribe((state, before) => {
      if (adopting || (state.source === before.source && state.saved === before.saved)) return;
      const wasKept = kept;
      kept = keepDraft(userId, editor.id, state);
      if (wasKept && !kept) toast.error(t("This browser has no room to keep your draft. Save before you leave."));
    });
    // Tabs share one draft, so that none writes over another's.
    const adopt = () => {
      const draft = readDraft(userId, editor.id);
      adopting = true;
      if (draft && kept) editor.rebase(draft.saved, draft.source);
      adopting = false;
    };
    const listening = new AbortController();
    addEventListener("storage", adopt, listening);
    addEventListener("beforeunload", (event) => kept || event.preventDefault(), listening);
    return () => {
      unsubscribe();
      listening.abort();
    };
  }, [editor, userId]);
}

/** Moves on to a version that someone else has saved, unless that would replace unsaved work. */
export function useFollowSaved(editor: Editor, { version, source }: Saved) {
  useEffect(() => {
    const { state } = editor;
    if (version > state.saved.version && (!isDirty(state) || state.source === source))
      editor.rebase({ version, source }, source);
  }, [editor, version, source]);
}

export function useValidation(editor: Editor) {
  useEffect(() => {
    if (editor.readOnly) return;
    const validate = debounce(async () => {
      const { source } = editor.state;
      // A check that fails is not worth an alarm: the next edit checks again, and saving reports what is wrong.
      const checked = await reply(api.POST("/api/validate", { body: { source } })).catch(() => undefined);
      if (checked && source === editor.state.source) editor.store.setState({ diagnostics: checked.diagnostics });
    }, VALIDATION_DELAY_MS);
    validate();
    const unsubscribe = editor.store.subscribe((state, before) => state.source !== before.source && validate());
    return () => {
      unsubscribe();
      validate.cancel();
    };
  }, [editor]);
}

/** A reload comes back to the thread that this tab was trying. */
export function useKeepThread(run: RunSession) {
  const key = `thread:${useUser().id}:${run.workflowId}`;
  useEffect(() => {
    const kept = sessionStorage.getItem(key);
    if (kept) void run.open(kept);
    const unsubscribe = run.store.subscribe(({ threadId }) =>
      threadId ? sessionStorage.setItem(key, threadId) : sessionStorage.removeItem(key),
    );
    return () => {
      unsubscribe();
      run.reset();
    };
  }, [run, key]);
}
