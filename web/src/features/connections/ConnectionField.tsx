import { ValueInput } from "@/features/values/ValueInput";
import { t } from "@/i18n";
import type { Schema } from "@/model/schema";
import { textOf } from "@/model/workflow";
import { Checkbox, Field, Input, plainOptions, Select } from "@/ui/inputs";
import { Prose } from "@/ui/Prose";
import { labelOf } from "./kinds";

interface ConnectionFieldProps {
  name: string;
  schema: Schema;
  required: boolean;
  /** Whether the server holds a secret for it. */
  stored: boolean;
  /** For a secret, `undefined` keeps it and `null` clears it. */
  value: unknown;
  onChange: (value: unknown) => void;
}

export function ConnectionField({ name, schema, required, stored, value, onChange }: ConnectionFieldProps) {
  const label = labelOf(name);
  const type = [schema.type].flat()[0];
  const choices = schema.enum?.filter(Boolean);
  const hint = schema.description && <Prose text={t(schema.description)} />;
  const needed = required && !stored;

  const control = () => {
    if (choices) {
      return (
        <Select
          required={needed}
          empty={required ? undefined : t("Default")}
          options={plainOptions(choices)}
          value={textOf(value)}
          onChange={(chosen) => onChange(chosen || undefined)}
        />
      );
    }
    if (type !== "string")
      return (
        <ValueInput field={{ type }} label={label} required={needed} value={value ?? undefined} onChange={onChange} />
      );
    return (
      <Input
        type={schema.writeOnly ? "password" : "text"}
        autoComplete={schema.writeOnly ? "new-password" : "off"}
        required={needed}
        placeholder={stored && value !== null ? t("Stored. Leave it empty to keep it.") : undefined}
        value={textOf(value)}
        onChange={(event) => onChange(event.target.value || undefined)}
      />
    );
  };
  return (
    <div className="grid grid-cols-1 gap-1">
      <Field label={label} hint={hint}>
        {control()}
      </Field>
      {stored && !required && (
        <Checkbox
          label={t("Clear the stored secret")}
          checked={value === null}
          onChange={(clear) => onChange(clear ? null : undefined)}
        />
      )}
    </div>
  );
}
