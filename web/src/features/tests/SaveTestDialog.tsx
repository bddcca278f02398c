import { useQuery } from "@tanstack/react-query";
import { langgraph } from "@/api/langgraph";
import { Code } from "@/code/Code";
import { useEditor } from "@/features/editor/context";
import { useRun } from "@/features/run/context";
import { t } from "@/i18n";
import type { Data } from "@/lib/json";
import { freeName } from "@/lib/text";
import { dataOf, textOf } from "@/model/workflow";
import { toYaml } from "@/model/yaml";
import { type Closable, FormDialog } from "@/ui/Dialog";
import { Field, Input } from "@/ui/inputs";
import { Notice } from "@/ui/Notice";
import { Loaded } from "@/ui/states";
import { recordTest } from "./record";

async function answersIn(threadId: string): Promise<Data> {
  const runs = await (await langgraph()).runs.list(threadId, { limit: 1000 });
  return Object.assign({}, ...runs.map((run) => dataOf(dataOf(dataOf(dataOf(run).kwargs).command).resume)));
}

export function SaveTestDialog({ onClose }: Closable) {
  const editor = useEditor();
  const { threadId = "", trace } = useRun().state;
  const { workflow } = editor.state;
  const recorded = useQuery({
    queryKey: ["recorded", threadId, trace.head?.id],
    queryFn: () => answersIn(threadId),
    select: (answers) => recordTest(workflow, trace, answers),
  });
  const add = (field: (name: string) => string) => {
    editor.set(["tests"], [...(workflow.tests ?? []), { name: field("name"), ...recorded.data?.test }]);
    editor.show("tests");
  };
  const name = freeName("test", workflow.tests?.map((test) => textOf(test.name)) ?? []);
  return (
    <FormDialog
      title={t("Save as a test")}
      submit={t("Add test")}
      disabled={!recorded.data}
      onSubmit={add}
      onClose={onClose}
    >
      <Field label={t("Name")}>
        <Input name="name" defaultValue={name} autoComplete="off" required />
      </Field>
      <Loaded query={recorded}>
        {({ test, unmocked }) => (
          <>
            <Code className="max-h-72 rounded-lg border" language="yaml" label={t("Test")} value={toYaml(test)} />
            {unmocked.length > 0 && (
              <Notice tone="warn">
                {t("These nodes reach outside, so give them mocks: {{names}}", { names: unmocked.join(", ") })}
              </Notice>
            )}
          </>
        )}
      </Loaded>
    </FormDialog>
  );
}
