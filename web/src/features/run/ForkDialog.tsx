import { isEqual, mapValues, pickBy } from "es-toolkit";
import { useState } from "react";
import { useEditorState } from "@/features/editor/context";
import { ValueInputs } from "@/features/values/ValueInput";
import { t } from "@/i18n";
import type { Data } from "@/lib/json";
import { hasReducer } from "@/model/workflow";
import { type Closable, FormDialog } from "@/ui/Dialog";
import type { Checkpoint } from "./checkpoints";
import { useRun } from "./context";

export function ForkDialog({ checkpoint, onClose }: Closable & { checkpoint: Checkpoint }) {
  const run = useRun();
  const state = useEditorState(({ workflow }) => workflow.state);
  // A write goes through the field's reducer, so the value of such a field would be added to itself.
  const before: Data = pickBy(checkpoint.values, (_value, name) => !hasReducer(state[name] ?? {}));
  const description = t("What you enter is combined with the current value.");
  const fields = mapValues(state, (field) =>
    hasReducer(field) ? { type: field.type, description } : { type: field.type },
  );
  const [values, setValues] = useState(before);
  const fork = () => {
    const changed = Object.keys(state).filter((name) => !isEqual(values[name], before[name]));
    return run.fork(checkpoint.id, Object.fromEntries(changed.map((name) => [name, values[name] ?? null])));
  };
  return (
    <FormDialog
      title={t("Edit the state and fork")}
      description={t("The run goes on from before this step as a new branch. The old branch is kept.")}
      submit={t("Fork")}
      onSubmit={fork}
      onClose={onClose}
    >
      <ValueInputs fields={fields} values={values} onChange={setValues} />
    </FormDialog>
  );
}
