import { useMutation } from "@tanstack/react-query";
import { FlaskConical, Play } from "lucide-react";
import { api, byId, items, type Schemas } from "@/api/client";
import { useDiagnostics, useEditable, useEditor, useEditorState } from "@/features/editor/context";
import { AddButton, RemoveButton } from "@/features/forms/collections";
import { SchemaForm } from "@/features/forms/SchemaForm";
import { TaskIcon } from "@/features/run/TaskIcon";
import { t } from "@/i18n";
import type { Data } from "@/lib/json";
import { freeName } from "@/lib/text";
import { sampleInput } from "@/model/inputs";
import { definition } from "@/model/schema";
import { textOf } from "@/model/workflow";
import { Button } from "@/ui/Button";
import { Disclosure } from "@/ui/Disclosure";
import { Notice } from "@/ui/Notice";
import { Prose } from "@/ui/Prose";
import { Empty } from "@/ui/states";

export function TestsPanel() {
  const editor = useEditor();
  const editable = useEditable();
  const [source, workflow] = useEditorState((state) => [state.source, state.workflow] as const);
  const tests = workflow.tests ?? [];
  const running = useMutation({
    mutationFn: (source: string) =>
      items(api.POST("/api/workflows/{id}/tests", { ...byId(editor.id), body: { source } })),
  });
  const results = running.variables === source ? running.data : undefined;
  const passed = results?.filter((result) => result.passed).length;
  const name = freeName(
    "test",
    tests.map((test) => textOf(test.name)),
  );
  const add = (
    <AddButton onClick={() => editor.set(["tests"], [...tests, { name, input: sampleInput(workflow) }])}>
      {t("Add test")}
    </AddButton>
  );
  if (tests.length === 0) {
    return (
      <Empty icon={FlaskConical} title={t("No tests yet")} action={add}>
        {t("A test gives an input and checks the final state. The quickest way to one is to save a run as a test.")}
      </Empty>
    );
  }
  return (
    <div className="grid grid-cols-1 gap-2">
      {editable && (
        <Button icon={Play} className="mb-1" busy={running.isPending} onClick={() => running.mutate(source)}>
          {t("Run tests")}
        </Button>
      )}
      {results && (
        <Notice tone={passed === results.length ? "good" : "bad"}>
          {t("{{passed}} of {{total}} passed", { passed, total: results.length })}
        </Notice>
      )}
      {tests.map((test, index) => (
        <Test
          // biome-ignore lint/suspicious/noArrayIndexKey: a test must stay open while its name is typed
          key={index}
          {...{ test, index, result: results?.[index] }}
          onRemove={() => editor.set(["tests"], tests.length > 1 ? tests.toSpliced(index, 1) : undefined)}
        />
      ))}
      {add}
    </div>
  );
}

function Test({
  test,
  index,
  result,
  onRemove,
}: {
  test: Data;
  index: number;
  result?: Schemas["TestResult"];
  onRemove: () => void;
}) {
  const editor = useEditor();
  const path = ["tests", index];
  const name = textOf(test.name);
  const summary = (
    <>
      <span className="grow truncate">{name}</span>
      {result && <TaskIcon status={result.passed ? "done" : "failed"} />}
    </>
  );
  return (
    <Disclosure
      boxed
      summary={summary}
      open={useDiagnostics(path).length > 0 || result?.passed === false}
      actions={<RemoveButton name={name} onClick={onRemove} />}
    >
      {result?.failures.map((failure) => (
        <Notice key={failure} tone="bad">
          <Prose text={failure} />
        </Notice>
      ))}
      <SchemaForm
        schema={definition("TestCase")}
        path={path}
        value={test}
        onChange={(next) => editor.set(path, next)}
      />
    </Disclosure>
  );
}
