import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import { queryClient } from "@/api/cache";
import { hasCode } from "@/api/errors";
import { workflowQuery } from "@/api/queries";
import { useEditor, useEditorState } from "@/features/editor/context";
import { isDirty } from "@/features/editor/editor";
import { t } from "@/i18n";
import { chordOf } from "@/lib/keys";
import { type Diagnostic, isError } from "@/model/diagnostics";
import { Button } from "@/ui/Button";
import { useDialog } from "@/ui/Dialog";
import { toast } from "@/ui/toast";
import { ConflictDialog } from "./ConflictDialog";
import { saveVersion } from "./saving";

export function SaveButton() {
  const editor = useEditor();
  const dirty = useEditorState(isDirty);
  const [dialog, open] = useDialog();
  const saving = useMutation({
    mutationFn: async () => {
      try {
        await saveVersion(editor, editor.state.source, editor.state.saved.version);
      } catch (error) {
        if (hasCode(error, "VERSION_CONFLICT")) {
          const theirs = await queryClient.fetchQuery(workflowQuery(editor.id));
          open((close) => <ConflictDialog theirs={theirs} onClose={close} />);
        } else if (hasCode(error, "WORKFLOW_INVALID")) {
          const { diagnostics } = error.details as { diagnostics: Diagnostic[] };
          editor.store.setState({ diagnostics });
          toast.error(
            t("Not saved: {{problem}}. Your draft is kept.", { problem: diagnostics.find(isError)?.message }),
          );
        } else throw error;
      }
    },
  });
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (chordOf(event) !== "mod s") return;
    event.preventDefault();
    if (dirty && !saving.isPending) saving.mutate();
  });
  useEffect(() => {
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
  return (
    <>
      <Button variant="primary" disabled={!dirty} busy={saving.isPending} onClick={() => saving.mutate()}>
        {t("Save")}
      </Button>
      {dialog}
    </>
  );
}
