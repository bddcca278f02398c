import { omit, pick } from "es-toolkit";
import { ArrowUp, Play, StepForward } from "lucide-react";
import { type FormEvent, useState } from "react";
import { useEditorState } from "@/features/editor/context";
import { ValueInputs } from "@/features/values/ValueInput";
import { t } from "@/i18n";
import type { Data } from "@/lib/json";
import { isError } from "@/model/diagnostics";
import { inputsOf } from "@/model/inputs";
import { chatField } from "@/model/starters";
import { listedFields, type Workflow } from "@/model/workflow";
import { Button, IconButton } from "@/ui/Button";
import { Disclosure } from "@/ui/Disclosure";
import { Textarea } from "@/ui/inputs";
import { useRunState } from "./context";
import { useStart } from "./useStart";

const FORM_ID = "start-run";

/** Puts the cursor in the run's form, once its panel shows. */
export const focusStartForm = () =>
  requestAnimationFrame(() =>
    document.getElementById(FORM_ID)?.querySelector<HTMLElement>("textarea, input, select, button")?.focus(),
  );

export const useChatField = () =>
  useEditorState(({ workflow }) => chatField({ ...workflow, state: listedFields(workflow, "input") }));

/** A run's input: a form made from the state's fields, or a message box when the workflow holds a conversation. */
export function StartForm() {
  const workflow: Workflow = useEditorState((state) => state.workflow);
  const invalid = useEditorState(({ diagnostics }) => diagnostics.some(isError));
  const [running, started] = useRunState((state) => [state.running, state.trace.steps.length > 0] as const);
  const chat = useChatField();
  const start = useStart();
  const [input, setInput] = useState<Data>({});
  const [context, setContext] = useState<Data>({});
  const [message, setMessage] = useState("");
  const { asked, others } = inputsOf(workflow);
  const blocked = running || invalid || (chat !== undefined && message.trim() === "");

  const submit = async (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (blocked) return;
    const step = (event.nativeEvent as SubmitEvent).submitter?.dataset.step !== undefined;
    const said = chat && { [chat]: [{ role: "user", content: message }] };
    setMessage("");
    const values = pick(input, Object.keys(workflow.state));
    const accepted = await start({ ...values, ...said }, pick(context, Object.keys(workflow.context ?? {})), step);
    if (!accepted) setMessage((typed) => typed || message);
  };
  const rest = chat ? omit({ ...asked, ...others }, [chat]) : others;
  const more = Object.keys({ ...rest, ...workflow.context }).length > 0 && (
    <Disclosure summary={<span className="text-muted text-xs">{t("More inputs")}</span>}>
      <ValueInputs fields={rest} values={input} onChange={setInput} />
      <ValueInputs fields={workflow.context ?? {}} values={context} onChange={setContext} />
    </Disclosure>
  );
  return (
    <form
      id={FORM_ID}
      className="grid max-h-1/2 shrink-0 grid-cols-1 gap-3 overflow-y-auto border-t p-4 first:max-h-full first:border-t-0"
      onSubmit={submit}
      onKeyDown={(event) => {
        const inMessage = (event.target as HTMLElement).dataset.message !== undefined;
        const sends = event.key === "Enter" && (event.ctrlKey || event.metaKey || (inMessage && !event.shiftKey));
        if (!sends || event.nativeEvent.isComposing) return;
        event.preventDefault();
        event.currentTarget.requestSubmit();
      }}
    >
      {chat ? (
        <>
          {more}
          <div className="flex items-end gap-2">
            <Textarea
              data-message
              aria-label={t("Message")}
              placeholder={t("Write a message")}
              className="max-h-40"
              value={message}
              onChange={(event) => setMessage(event.target.value)}
            />
            <IconButton type="submit" variant="primary" icon={ArrowUp} label={t("Send")} disabled={blocked} />
          </div>
        </>
      ) : (
        <>
          <ValueInputs fields={asked} values={input} onChange={setInput} />
          {more}
          <div className="flex gap-2">
            <Button
              type="submit"
              variant={started ? "secondary" : "primary"}
              icon={Play}
              className="grow"
              disabled={blocked}
            >
              {started ? t("Run on this thread") : t("Start run")}
            </Button>
            <IconButton
              type="submit"
              data-step
              variant="secondary"
              icon={StepForward}
              label={t("Start, and pause before each step")}
              disabled={blocked}
            />
          </div>
        </>
      )}
      {invalid && <p className="text-bad text-xs">{t("Fix the workflow's errors to run it.")}</p>}
    </form>
  );
}
