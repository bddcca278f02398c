import { omit } from "es-toolkit";
import { Plus } from "lucide-react";
import { useEditable, useEditor, useEditorState } from "@/features/editor/context";
import { t } from "@/i18n";
import { firstUpdate } from "@/model/starters";
import { dataOf, type Field } from "@/model/workflow";
import { useDialog } from "@/ui/Dialog";
import { Menu, MenuItem, MenuSeparator } from "@/ui/Menu";
import { AddButton, RemoveButton } from "./collections";
import type { ControlProps } from "./control";
import { NewFieldDialog } from "./NewFieldDialog";
import { Setting } from "./Setting";
import { TemplateControl } from "./TemplateControl";

/** What a node writes: a value for each of some state fields. */
export function UpdateControl({ value, onChange, path }: ControlProps) {
  const editor = useEditor();
  const editable = useEditable();
  const [dialog, open] = useDialog();
  const state = useEditorState(({ workflow }) => workflow.state);
  const update = dataOf(value);
  const unwritten = Object.entries(state).filter(([name]) => !Object.hasOwn(update, name));
  const write = (name: string, field: Field) =>
    editor.edit((workflow) => {
      const node = workflow.nodes[String(path[1])] ?? {};
      workflow.state[name] ??= field;
      node.update = { ...update, [name]: firstUpdate(node, field) };
    });
  return (
    <>
      {Object.keys(update).map((name) => (
        <div key={name} className="rounded-lg border bg-page/60 p-2">
          <Setting
            path={[...path, name]}
            label={<code className="text-xs">{name}</code>}
            actions={<RemoveButton name={name} onClick={() => onChange(omit(update, [name]))} />}
          >
            <TemplateControl
              label={name}
              path={[...path, name]}
              schema={{}}
              expects={state[name]?.type ?? "any"}
              value={update[name]}
              onChange={(next) => onChange({ ...update, [name]: next === undefined ? "" : next })}
            />
          </Setting>
        </div>
      ))}
      {editable && (
        <Menu trigger={<AddButton>{t("Write a field")}</AddButton>}>
          {unwritten.map(([name, field]) => (
            <MenuItem key={name} onClick={() => write(name, field)}>
              <code className="text-xs">{name}</code>
            </MenuItem>
          ))}
          {unwritten.length > 0 && <MenuSeparator />}
          <MenuItem
            icon={Plus}
            onClick={() => open((close) => <NewFieldDialog taken={Object.keys(state)} onAdd={write} onClose={close} />)}
          >
            {t("New field")}
          </MenuItem>
        </Menu>
      )}
      {dialog}
    </>
  );
}
