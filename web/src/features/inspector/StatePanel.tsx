import { xor } from "es-toolkit";
import { useEditor, useEditorState } from "@/features/editor/context";
import { FieldsControl } from "@/features/forms/FieldsControl";
import { Problems } from "@/features/forms/Problems";
import { isBlank } from "@/features/values/notations";
import { t } from "@/i18n";
import { dataOf, fieldsOf, listedFields, listOf } from "@/model/workflow";
import { Checkbox } from "@/ui/inputs";
import { Part, Settings } from "./Settings";

const LISTS = [
  ["input", t("A run's input may set it")],
  ["output", t("A run returns it")],
] as const;

export function StatePanel() {
  const editor = useEditor();
  const workflow = useEditorState((state) => state.workflow);
  const setState = (state: unknown) =>
    editor.edit((draft) => {
      draft.state = fieldsOf(state);
      const removed = (name: unknown) =>
        Object.hasOwn(workflow.state, String(name)) && !Object.hasOwn(dataOf(state), String(name));
      for (const [list] of LISTS) if (draft[list]) draft[list] = listOf(draft[list]).filter((name) => !removed(name));
    }, "state");
  const listing = (name: string) => (
    <div>
      {LISTS.map(([list, label]) => {
        const listed = Object.keys(listedFields(workflow, list));
        const toggled = xor(listed, [name]);
        const all = toggled.length === Object.keys(workflow.state).length;
        return (
          <Checkbox
            key={list}
            label={label}
            checked={listed.includes(name)}
            onChange={() => editor.set([list], all ? undefined : toggled)}
          />
        );
      })}
    </div>
  );
  return (
    <Settings>
      <Part title={t("State")} hint={t("The fields that nodes read and write. A thread keeps them from run to run.")}>
        <FieldsControl
          label={t("State")}
          path={["state"]}
          schema={{}}
          value={workflow.state}
          onChange={setState}
          extra={listing}
        />
        <Problems path={["input"]} />
        <Problems path={["output"]} />
      </Part>
      <Part title={t("Context")} hint={t("Settings that a caller may give with a run. Nodes only read them.")}>
        <FieldsControl
          label={t("Context")}
          path={["context"]}
          schema={{}}
          value={workflow.context}
          onChange={(next) => editor.set(["context"], isBlank(next) ? undefined : next)}
        />
      </Part>
    </Settings>
  );
}
