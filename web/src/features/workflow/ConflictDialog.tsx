import { useMutation } from "@tanstack/react-query";
import { Code } from "@/code/Code";
import { useEditor } from "@/features/editor/context";
import type { Saved } from "@/features/editor/drafts";
import { t } from "@/i18n";
import { mergeTexts } from "@/model/source";
import { Button } from "@/ui/Button";
import { type Closable, Dialog } from "@/ui/Dialog";
import { saveVersion } from "./saving";

export function ConflictDialog({ theirs, onClose }: Closable & { theirs: Saved }) {
  const editor = useEditor();
  const { saved, source } = editor.state;
  const merged = mergeTexts(saved.source, source, theirs.source);
  const overwriting = useMutation({
    mutationFn: () => saveVersion(editor, source, theirs.version),
    onSuccess: onClose,
  });
  const continueWith = (text: string) => {
    editor.rebase(theirs, text);
    onClose();
  };
  return (
    <Dialog
      large
      title={t("Version {{version}} was saved while you were editing", { version: theirs.version })}
      description={
        merged.clean
          ? t("These are its changes. They do not touch yours, so your draft can take them in.")
          : t("These are its changes. Some touch the same lines as yours.")
      }
      onClose={onClose}
    >
      <Code
        numbered
        className="max-h-[45vh] rounded-lg border"
        language="yaml"
        label={t("Changes")}
        original={saved.source}
        value={theirs.source}
      />
      <div className="mt-4 flex flex-wrap justify-end gap-2">
        <Button onClick={() => continueWith(theirs.source)}>{t("Discard my changes")}</Button>
        <Button busy={overwriting.isPending} onClick={() => overwriting.mutate()}>
          {t("Save mine over it")}
        </Button>
        {merged.clean && (
          <Button variant="primary" onClick={() => continueWith(merged.text)}>
            {t("Merge into my draft")}
          </Button>
        )}
      </div>
    </Dialog>
  );
}
