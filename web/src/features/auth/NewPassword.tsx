import { t } from "@/i18n";
import { Field, Input } from "@/ui/inputs";

export function NewPassword({ label }: { label: string }) {
  return (
    <Field label={label} hint={t("At least 8 characters.")}>
      <Input name="password" type="password" autoComplete="new-password" minLength={8} required />
    </Field>
  );
}
