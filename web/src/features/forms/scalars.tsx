import { CodeInput, type CodeProps } from "@/code/Code";
import { useEditable, useEditor } from "@/features/editor/context";
import { type Notation, NUMBER, showValue, TEXT, templateFor, YAML } from "@/features/values/notations";
import { useTyped } from "@/features/values/useTyped";
import { t } from "@/i18n";
import { scopeAt } from "@/model/scope";
import { Input, plainOptions, Select, Textarea } from "@/ui/inputs";
import type { ControlProps } from "./control";
import { LONG } from "./labels";
import { useInvalid } from "./Problems";

export function TextControl({ value, onChange, path, label, schema }: ControlProps) {
  const Box = path.at(-1) === "description" ? Textarea : Input;
  return (
    <Box
      aria-label={label}
      aria-invalid={useInvalid(path)}
      placeholder={schema.name === "Duration" ? "30m, 4h, 2d" : undefined}
      value={showValue(value ?? "")}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

export function NumberControl({ value, onChange, path, label }: ControlProps) {
  const { text, setText, error } = useTyped(value, onChange, NUMBER);
  const invalid = useInvalid(path) || error !== undefined;
  return (
    <Input
      aria-label={label}
      aria-invalid={invalid}
      inputMode="decimal"
      value={text}
      onChange={(event) => setText(event.target.value)}
    />
  );
}

export function ChoiceControl({ value, onChange, label, schema, path }: ControlProps) {
  const chosen = showValue(value ?? schema.default ?? "");
  const empty = schema.default === undefined && path.length === 1 ? t("Default") : undefined;
  return (
    <Select
      aria-label={label}
      options={plainOptions(schema.enum ?? [])}
      empty={empty}
      value={chosen}
      onChange={onChange}
    />
  );
}

type CodeControlProps = ControlProps & Pick<CodeProps, "language" | "hint"> & { notation: Notation; rows?: number };

function CodeControl({ value, onChange, path, label, notation, schema: _schema, ...look }: CodeControlProps) {
  const editor = useEditor();
  const { text, setText, error } = useTyped(value, onChange, notation);
  return (
    <>
      <CodeInput
        {...look}
        label={label}
        value={text}
        invalid={useInvalid(path) || error !== undefined}
        scope={look.language === "python" ? undefined : () => scopeAt(editor.state.workflow, path)}
        onChange={useEditable() ? setText : undefined}
      />
      {error && <p className="text-bad text-xs">{error}</p>}
    </>
  );
}

export function TemplateText({ expects, ...props }: ControlProps & { expects?: string }) {
  const rows = props.path.at(-2) !== "update" && LONG.has(String(props.path.at(-1))) ? 3 : 1;
  return (
    <CodeControl
      {...props}
      language="template"
      notation={templateFor(expects)}
      rows={rows}
      hint={t("Type {{open}} to use a field", { open: "{{" })}
    />
  );
}

export const ExpressionControl = (props: ControlProps) => (
  <CodeControl
    {...props}
    language="expression"
    notation={templateFor("string")}
    hint={props.path.at(-1) === "each" ? "state.items" : "state.amount > 100"}
  />
);

export const PythonControl = (props: ControlProps) => (
  <CodeControl {...props} language="python" notation={TEXT} rows={10} />
);

export const YamlControl = (props: ControlProps) => (
  <CodeControl {...props} language="yaml" notation={YAML} hint={t("YAML or JSON")} />
);
