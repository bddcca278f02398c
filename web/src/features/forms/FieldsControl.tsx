import { omit, omitBy } from "es-toolkit";
import type { ReactNode } from "react";
import { useDiagnostics, useEditor } from "@/features/editor/context";
import { isBlank } from "@/features/values/notations";
import { ValueInput } from "@/features/values/ValueInput";
import { t } from "@/i18n";
import { renameField } from "@/model/references";
import { type Field as Declared, fieldsOf, type Path, textOf } from "@/model/workflow";
import { Badge } from "@/ui/Badge";
import { useDialog } from "@/ui/Dialog";
import { Disclosure } from "@/ui/Disclosure";
import { Field, Input, Select } from "@/ui/inputs";
import { AddButton, RemoveButton } from "./collections";
import type { ControlProps } from "./control";
import { NameInput } from "./NameInput";
import { FIELD_TYPES, NewFieldDialog } from "./NewFieldDialog";
import { Problems } from "./Problems";

const REPLACE = { replace: t("Replaces the value") };
const ADD = { add: t("Is added to the number") };
const COMBINING = {
  array: { append: t("Is appended to the list") },
  object: { merge: t("Is merged into the object") },
  integer: ADD,
  number: ADD,
};

function reducersFor(type = ""): Record<string, string> {
  const fitting = Object.entries(COMBINING).filter(([name]) => type === name || type === "any");
  return Object.assign({}, REPLACE, ...fitting.map(([, reducers]) => reducers));
}

/** Declared fields: the state, the context, a form or a tool's parameters. `extra` adds to each field's settings. */
export function FieldsControl({
  value,
  onChange,
  path,
  extra,
}: ControlProps & { extra?: (name: string) => ReactNode }) {
  const [dialog, open] = useDialog();
  const fields = fieldsOf(value);
  const names = Object.keys(fields);
  const add = (name: string, field: Declared) => onChange({ ...fields, [name]: field });
  return (
    <>
      {Object.entries(fields).map(([name, field], index) => (
        <FieldRow
          // biome-ignore lint/suspicious/noArrayIndexKey: a field must stay open when it is renamed
          key={index}
          {...{ name, names, field, path }}
          onChange={(next) => onChange(next ? { ...fields, [name]: next } : omit(fields, [name]))}
        >
          {extra?.(name)}
        </FieldRow>
      ))}
      <AddButton onClick={() => open((close) => <NewFieldDialog taken={names} onAdd={add} onClose={close} />)}>
        {t("Add field")}
      </AddButton>
      {dialog}
    </>
  );
}

interface FieldRowProps {
  name: string;
  names: string[];
  field: Declared;
  path: Path;
  onChange: (field?: Declared) => void;
  children: ReactNode;
}

function FieldRow({ name, names, field, path, onChange, children }: FieldRowProps) {
  const editor = useEditor();
  const change = (part: Declared) =>
    onChange(
      omitBy({ ...field, ...part }, (member, key) => (key === "default" ? member === undefined : isBlank(member))),
    );
  const reducers = path[0] === "state" ? reducersFor(field.type) : REPLACE;
  const setType = (type: string) =>
    change({ type, reducer: textOf(field.reducer) in reducersFor(type) ? field.reducer : undefined });
  const summary = (
    <>
      <span className="grow truncate font-mono text-xs">{name}</span>
      {field.reducer && <Badge tone="accent">{textOf(field.reducer)}</Badge>}
      <Badge>{textOf(field.type)}</Badge>
    </>
  );
  return (
    <Disclosure
      boxed
      summary={summary}
      open={useDiagnostics([...path, name]).length > 0}
      actions={<RemoveButton name={name} onClick={() => onChange()} />}
    >
      <Problems path={[...path, name]} />
      <div className="grid grid-cols-2 gap-2">
        <Field label={t("Name")}>
          <NameInput
            name={name}
            taken={names}
            onRename={(to) => editor.edit((workflow) => renameField(workflow, path, name, to))}
          />
        </Field>
        <Field label={t("Type")}>
          <Select options={FIELD_TYPES} value={textOf(field.type)} onChange={setType} />
        </Field>
      </div>
      {(field.reducer || Object.keys(reducers).length > 1) && (
        <Field label={t("A new value")}>
          <Select
            options={reducers}
            value={textOf(field.reducer) || "replace"}
            onChange={(to) => change({ reducer: to === "replace" ? undefined : to })}
          />
        </Field>
      )}
      <Field label={t("Default")}>
        <ValueInput
          field={{ type: field.type }}
          label={t("Default")}
          value={field.default}
          onChange={(to) => change({ default: to })}
        />
      </Field>
      <Field label={t("Description")}>
        <Input value={textOf(field.description)} onChange={(event) => change({ description: event.target.value })} />
      </Field>
      {children}
    </Disclosure>
  );
}
