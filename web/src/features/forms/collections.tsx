import { mapKeys, omit } from "es-toolkit";
import { Plus, X } from "lucide-react";
import type { ComponentProps, ComponentType, ReactNode } from "react";
import { useEditable } from "@/features/editor/context";
import { t } from "@/i18n";
import { freeName } from "@/lib/text";
import { resolve } from "@/model/schema";
import { dataOf, listOf } from "@/model/workflow";
import { Button, IconButton } from "@/ui/Button";
import type { ControlProps } from "./control";
import { controlFor } from "./controls";
import { NameInput } from "./NameInput";
import { Problems } from "./Problems";
import { TemplateText } from "./scalars";

export function AddButton({ children = t("Add"), ...rest }: ComponentProps<"button">) {
  if (!useEditable()) return null;
  return (
    <Button small icon={Plus} className="justify-self-start" {...rest}>
      {children}
    </Button>
  );
}

export function RemoveButton({ name, onClick }: { name: string; onClick: () => void }) {
  return useEditable() && <IconButton small icon={X} label={t("Remove {{name}}", { name })} onClick={onClick} />;
}

function Row({ name, onRemove, children }: { name: string; onRemove: () => void; children: ReactNode }) {
  return (
    <div className="flex items-start gap-1">
      <div className="grid min-w-0 grow grid-cols-1 gap-1">{children}</div>
      <span className="flex pt-1">
        <RemoveButton name={name} onClick={onRemove} />
      </span>
    </div>
  );
}

type RowsProps = ControlProps & { Item: ComponentType<ControlProps>; blank: unknown };

export function Rows({ value, onChange, path, label, schema, Item, blank }: RowsProps) {
  const items = listOf(value);
  return (
    <>
      {items.map((item, index) => {
        const name = `${label} ${index + 1}`;
        const change = (next: unknown) => onChange(items.with(index, next ?? blank));
        return (
          <Row key={name} name={name} onRemove={() => onChange(items.toSpliced(index, 1))}>
            <Item label={name} path={[...path, index]} schema={schema} value={item} onChange={change} />
          </Row>
        );
      })}
      <AddButton aria-label={t("Add to {{name}}", { name: label })} onClick={() => onChange([...items, blank])} />
    </>
  );
}

function ListItem(props: ControlProps) {
  const { Control, composite } = controlFor("", props.schema);
  return (
    <>
      <Control {...props} />
      <Problems path={props.path} exact={composite} />
    </>
  );
}

export function ListControl(props: ControlProps) {
  const schema = resolve(props.schema.items ?? {});
  return <Rows {...props} schema={schema} Item={ListItem} blank={schema.properties ? {} : ""} />;
}

export function PairsControl({ value, onChange, path, label }: ControlProps) {
  const pairs = dataOf(value);
  const names = Object.keys(pairs);
  return (
    <>
      {names.map((name, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row must keep the focus when it is renamed
        <Row key={index} name={name} onRemove={() => onChange(omit(pairs, [name]))}>
          <div className="grid grid-cols-[2fr_3fr] items-start gap-1">
            <NameInput
              name={name}
              taken={names}
              onRename={(to) => onChange(mapKeys(pairs, (_value, key) => (key === name ? to : key)))}
            />
            <div className="min-w-0">
              <TemplateText
                label={name}
                path={[...path, name]}
                schema={{}}
                value={pairs[name]}
                onChange={(next) => onChange({ ...pairs, [name]: next })}
              />
            </div>
          </div>
        </Row>
      ))}
      <AddButton
        aria-label={t("Add to {{name}}", { name: label })}
        onClick={() => onChange({ ...pairs, [freeName("name", names)]: "" })}
      />
    </>
  );
}
