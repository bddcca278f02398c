import { t } from "@/i18n";
import { definition } from "@/model/schema";
import type { Field as Declared } from "@/model/workflow";
import { type Closable, FormDialog } from "@/ui/Dialog";
import { Field, Input, plainOptions, Select } from "@/ui/inputs";
import { nameFault } from "./NameInput";

export const FIELD_TYPES = plainOptions(definition("FieldType").enum ?? []);

export function NewFieldDialog({
  taken,
  onAdd,
  onClose,
}: Closable & { taken: string[]; onAdd: (name: string, field: Declared) => void }) {
  const add = (field: (name: string) => string) => {
    const name = field("name").trim().normalize();
    const fault = nameFault(name, taken);
    if (fault) throw new Error(fault);
    onAdd(name, { type: field("type") });
  };
  return (
    <FormDialog title={t("New field")} submit={t("Add field")} onSubmit={add} onClose={onClose}>
      <Field label={t("Name")}>
        <Input name="name" className="font-mono text-xs" placeholder="order_id" autoComplete="off" required />
      </Field>
      <Field label={t("Type")}>
        <Select name="type" options={FIELD_TYPES} />
      </Field>
    </FormDialog>
  );
}
