import { useMutation } from "@tanstack/react-query";
import { pick } from "es-toolkit";
import { Play, RotateCcw, Square, StepForward } from "lucide-react";
import { useEditable, useEditorState } from "@/features/editor/context";
import { AnswerForm } from "@/features/questions/AnswerForm";
import { NamedValues, ValueView } from "@/features/values/ValueView";
import { t } from "@/i18n";
import { listedFields } from "@/model/workflow";
import { Button } from "@/ui/Button";
import { Disclosure } from "@/ui/Disclosure";
import { Notice } from "@/ui/Notice";
import { Prose } from "@/ui/Prose";
import { useRun, useRunState } from "./context";
import { TaskIcon } from "./TaskIcon";

/** Where the thread stands, and what can be done next. */
export function Outcome({ quiet }: { quiet: boolean }) {
  const run = useRun();
  const { running, runId, error, emitted, trace } = useRunState((state) =>
    pick(state, ["running", "runId", "error", "emitted", "trace"]),
  );
  const editable = useEditable();
  const stopping = useMutation({ mutationFn: () => run.stop() });
  const failed = trace.open.find(({ status }) => status === "failed");
  const questions = trace.open.flatMap((visit) =>
    visit.status === "waiting" ? visit.questions.map((question) => ({ ...question, node: visit.name })) : [],
  );
  const paused = !failed && questions.length === 0 && !running && trace.open.length > 0;
  const fault = error ?? failed?.error;
  return (
    <>
      {emitted.length > 0 && (
        <Disclosure summary={t("Emitted values")}>
          <ValueView value={emitted} />
        </Disclosure>
      )}
      {running && (
        <Button
          small
          icon={Square}
          className="justify-self-start"
          disabled={!runId}
          busy={stopping.isPending}
          onClick={() => stopping.mutate()}
        >
          {t("Stop")}
        </Button>
      )}
      {fault && (
        <Notice tone="bad">
          <p>
            <Prose text={fault} />
          </p>
          {failed && (
            <Button small icon={RotateCcw} className="mt-2" onClick={() => run.resume()}>
              {t("Retry from {{name}}", { name: failed.name })}
            </Button>
          )}{" "}
        </Notice>
      )}
      {failed && editable && (
        <p className="-mt-2 text-muted text-xs">
          {t("A retry runs the version that failed. To try a fix, start a run.")}
        </p>
      )}
      {questions.map(({ id, value, node }) => (
        <section
          key={id}
          aria-label={t("Question from {{name}}", { name: node })}
          className="card grid grid-cols-1 gap-2 border-amber p-3"
        >
          <p className="font-medium text-warn text-xs">{t("Question from {{name}}", { name: node })}</p>
          <AnswerForm question={value} onAnswer={(answer) => run.answer(id, answer)} />
        </section>
      ))}
      {paused && (
        <div className="card flex flex-wrap items-center gap-2 p-3">
          <p className="wrap-anywhere grow">
            {t("Paused before {{name}}", { name: [...new Set(trace.open.map(({ name }) => name))].join(", ") })}
          </p>
          <Button small icon={StepForward} onClick={() => run.resume(true)}>
            {t("Step")}
          </Button>
          <Button small variant="primary" icon={Play} onClick={() => run.resume()}>
            {t("Continue")}
          </Button>
        </div>
      )}
      {!quiet && !running && !fault && trace.head?.tasks.length === 0 && <Output />}
    </>
  );
}

function Output() {
  const names = useEditorState(({ workflow }) => Object.keys(listedFields(workflow, "output")));
  const values = useRunState(({ trace }) => trace.head?.values ?? {});
  return (
    <section aria-label={t("Output")} className="grid grid-cols-1 gap-2 rounded-xl border bg-page p-3">
      <p className="flex items-center gap-2 font-semibold">
        <TaskIcon status="done" />
        {t("Output")}
      </p>
      <NamedValues data={pick(values, names)} />
    </section>
  );
}
