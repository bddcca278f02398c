import { useEditor, useEditorState } from "@/features/editor/context";
import { Problems } from "@/features/forms/Problems";
import { SchemaForm } from "@/features/forms/SchemaForm";
import { t } from "@/i18n";
import { WORKFLOW_SCHEMA } from "@/model/schema";
import { dataOf } from "@/model/workflow";
import { Notice } from "@/ui/Notice";
import { Settings } from "./Settings";

const KEYS = ["name", "description", "multitask_strategy"];

export function WorkflowDetails() {
  const editor = useEditor();
  const workflow = useEditorState((state) => state.workflow);
  const change = (next: unknown) => {
    const changed = dataOf(next);
    for (const key of KEYS) if (changed[key] !== workflow[key]) editor.set([key], changed[key]);
  };
  const empty = Object.keys(workflow.nodes).length === 0;
  return (
    <Settings>
      <Notice tone={empty ? "accent" : "plain"}>
        {empty
          ? t("Add a first node. Then drag from the dot below it to the next one.")
          : t("Select a node or an edge to see its settings.")}
      </Notice>
      <Problems path={["id"]} />
      <SchemaForm schema={WORKFLOW_SCHEMA} keys={KEYS} path={[]} value={workflow} onChange={change} />
    </Settings>
  );
}
