import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useRef } from "react";
import { t } from "@/i18n";
import { textOf } from "@/model/workflow";
import { Button } from "@/ui/Button";
import { useDialog } from "@/ui/Dialog";
import { CreateDialog } from "./CreateDialog";

async function readText(file: File): Promise<string> {
  try {
    // `File.text` would put U+FFFD in place of what it cannot read, and say nothing.
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error(t("{{name}} is not UTF-8 text. Save it as UTF-8 and try again.", { name: file.name }));
  }
}

export function ImportButton() {
  const input = useRef<HTMLInputElement>(null);
  const [dialog, open] = useDialog();
  const reading = useMutation({
    mutationFn: async (file: File) => {
      const source = await readText(file);
      const workflow = (await import("@/model/source")).readSource(source);
      const id = textOf(workflow?.id);
      const name = textOf(workflow?.name) || id || file.name;
      open((close) => (
        <CreateDialog title={t("Import {{name}}", { name: file.name })} {...{ id, name, source }} onClose={close} />
      ));
    },
  });
  return (
    <>
      <Button icon={Upload} onClick={() => input.current?.click()}>
        {t("Import")}
      </Button>
      <input
        ref={input}
        hidden
        type="file"
        accept=".yaml,.yml,.json"
        onChange={({ target }) => {
          if (target.files?.[0]) reading.mutate(target.files[0]);
          target.value = "";
        }}
      />
      {dialog}
    </>
  );
}
