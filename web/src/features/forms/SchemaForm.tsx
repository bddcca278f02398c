import { omit, partition } from "es-toolkit";
import { useDiagnostics } from "@/features/editor/context";
import { isBlank } from "@/features/values/notations";
import { t } from "@/i18n";
import { fromPointer } from "@/model/diagnostics";
import { resolve } from "@/model/schema";
import { dataOf } from "@/model/workflow";
import { Disclosure } from "@/ui/Disclosure";
import type { ControlProps } from "./control";
import { controlFor } from "./controls";
import { labelOf, RARE } from "./labels";
import { Problems } from "./Problems";
import { Setting } from "./Setting";

interface SchemaFormProps extends Omit<ControlProps, "label"> {
  /** The settings to show, in order. Default: all. */
  keys?: string[];
  /** More settings for "More settings". */
  rare?: string[];
}

/** A form for an object of the format, made from its JSON Schema. */
export function SchemaForm({ schema, value, path, onChange, keys, rare = [] }: SchemaFormProps) {
  const { properties = {}, required = [] } = schema;
  const data = dataOf(value);
  const faulty = useDiagnostics(path).map((found) => fromPointer(found.path)[path.length]);
  const shown = keys ?? Object.keys(properties);
  const isRare = (key: string) => shown.length > 3 && (RARE.has(key) || rare.includes(key));
  const [more, main] = partition(shown, isRare);

  const setting = (key: string) => {
    const member = resolve(properties[key] ?? {});
    const { Control, composite } = controlFor(key, member);
    const change = (next: unknown) => {
      if (required.includes(key)) onChange({ ...data, [key]: next ?? "" });
      else onChange(isBlank(next) ? omit(data, [key]) : { ...data, [key]: next });
    };
    const place = { label: labelOf(key), path: [...path, key] };
    return (
      <Setting
        key={key}
        {...place}
        missing={required.includes(key) && isBlank(data[key])}
        hint={member.description && t(member.description)}
        composite={composite}
      >
        <Control {...place} schema={member} value={data[key] ?? undefined} onChange={change} />
      </Setting>
    );
  };
  const unknown = Object.keys(data).filter((key) => !Object.hasOwn(properties, key));
  return (
    <>
      {unknown.map((key) => (
        <Problems key={key} path={[...path, key]} />
      ))}
      {main.map(setting)}
      {more.length > 0 && (
        <Disclosure summary={t("More settings")} open={more.some((key) => key in data || faulty.includes(key))}>
          {more.map(setting)}
        </Disclosure>
      )}
    </>
  );
}

/** An object within a form. */
export function GroupControl({ onChange, ...props }: ControlProps) {
  const emptied = (next: unknown) => Object.values(dataOf(next)).every(isBlank);
  return (
    <div className="grid grid-cols-1 gap-3 border-l-2 pl-3">
      <SchemaForm {...props} onChange={(next) => onChange(emptied(next) ? undefined : next)} />
    </div>
  );
}
