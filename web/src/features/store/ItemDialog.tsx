import type { Item } from "@langchain/langgraph-sdk";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { CodeInput } from "@/code/Code";
import { t } from "@/i18n";
import { forJson, isData } from "@/lib/json";
import { fromYaml, toYaml } from "@/model/yaml";
import { type Closable, FormDialog } from "@/ui/Dialog";
import { Field, Input } from "@/ui/inputs";
import { joinLabels, splitLabels, storeOf } from "./store";

export function ItemDialog({
  scope,
  item,
  namespace,
  onClose,
}: Closable & { scope: string; item?: Item; namespace?: string }) {
  const [text, setText] = useState(item ? toYaml(item.value) : "");
  const save = async (field: (name: string) => string) => {
    const value = fromYaml(text);
    if (!isData(value)) throw new Error(t("The value must be an object, such as text: Hello"));
    const store = await storeOf(scope);
    const [labels, key] = item ? [item.namespace, item.key] : [splitLabels(field("namespace")), field("key")];
    if (!item && (await store.getItem(labels, key))) throw new Error(t("There is already an item with this key."));
    await store.putItem(labels, key, forJson(value));
    await refresh("store", scope);
  };
  return (
    <FormDialog
      large
      title={item ? t("Edit item") : t("New item")}
      submit={t("Save")}
      onSubmit={save}
      onClose={onClose}
    >
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label={t("Namespace")} hint={t("Labels joined by dots, such as users.alice")}>
          <Input
            name="namespace"
            required
            readOnly={Boolean(item)}
            defaultValue={item ? joinLabels(item.namespace) : namespace}
          />
        </Field>
        <Field label={t("Key")}>
          <Input name="key" required readOnly={Boolean(item)} defaultValue={item?.key} />
        </Field>
      </div>
      <Field label={t("Value")}>
        <CodeInput
          language="yaml"
          label={t("Value")}
          hint={t("YAML or JSON")}
          rows={8}
          value={text}
          onChange={setText}
        />
      </Field>
    </FormDialog>
  );
}
