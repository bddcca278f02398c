import type { Cron } from "@langchain/langgraph-sdk";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { langgraph } from "@/api/langgraph";
import { useEditor } from "@/features/editor/context";
import { ValueInputs } from "@/features/values/ValueInput";
import { t } from "@/i18n";
import { forJson } from "@/lib/json";
import { inputsOf } from "@/model/inputs";
import { readSource } from "@/model/source";
import { dataOf, emptyWorkflow } from "@/model/workflow";
import { type Closable, FormDialog } from "@/ui/Dialog";
import { Field, Input, Select, SuggestInput } from "@/ui/inputs";
import { describeSchedule } from "./describe";

const PRESETS: Record<string, string> = {
  "*/15 * * * *": t("Every 15 minutes"),
  "0 * * * *": t("Every hour"),
  "0 9 * * *": t("Every day"),
  "0 9 * * 1-5": t("Every weekday"),
  "0 9 1 * *": t("Every month"),
};

export function ScheduleDialog({ cron, onClose }: Closable & { cron?: Cron }) {
  const { id, state } = useEditor();
  const [schedule, setSchedule] = useState(cron?.schedule ?? "0 9 * * *");
  const [input, setInput] = useState(dataOf(cron?.payload.input));
  const [fields] = useState(() => inputsOf(readSource(state.saved.source) ?? emptyWorkflow()).asked);
  const save = async (field: (name: string) => string) => {
    const { crons } = await langgraph();
    const settings = { schedule, timezone: field("timezone"), input: forJson(input) };
    await (cron ? crons.update(cron.cron_id, settings) : crons.create(id, settings));
    await refresh("workflow", id, "crons");
  };
  const timezone = cron ? (cron.timezone ?? "UTC") : Intl.DateTimeFormat().resolvedOptions().timeZone;
  return (
    <FormDialog
      title={cron ? t("Edit schedule") : t("New schedule")}
      submit={t("Save")}
      onSubmit={save}
      onClose={onClose}
    >
      <div className="grid grid-cols-2 gap-x-2 gap-y-1.5">
        <Field label={t("Repeat")}>
          <Select
            empty={t("Custom")}
            options={PRESETS}
            value={schedule in PRESETS ? schedule : ""}
            onChange={setSchedule}
          />
        </Field>
        <Field label={t("Cron expression")}>
          <Input
            className="font-mono text-xs"
            required
            value={schedule}
            onChange={(event) => setSchedule(event.target.value)}
          />
        </Field>
        <p className="col-span-2 text-muted text-xs">
          {describeSchedule(schedule) ?? t("Five parts: minute, hour, day of the month, month, day of the week.")}
        </p>
      </div>
      <Field label={t("Time zone")}>
        <SuggestInput
          name="timezone"
          required
          defaultValue={timezone}
          suggestions={Intl.supportedValuesOf("timeZone")}
        />
      </Field>
      <ValueInputs fields={fields} values={input} onChange={setInput} />
    </FormDialog>
  );
}
