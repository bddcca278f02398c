import { useMutation } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { useState } from "react";
import { showValue } from "@/features/values/notations";
import { ValueInputs } from "@/features/values/ValueInput";
import { AnyView } from "@/features/values/ValueView";
import { t } from "@/i18n";
import { type Data, forJson } from "@/lib/json";
import { dataOf, type Fields, fieldsOf, listOf } from "@/model/workflow";
import { Button } from "@/ui/Button";
import { Form } from "@/ui/Form";
import { Input } from "@/ui/inputs";
import { ToolDecisions } from "./ToolDecisions";

type OnAnswer = (answer: unknown) => unknown;

/** Shows an interrupt's value, a Human node's or a tool approval's, and gives `onAnswer` the value to resume with. */
export function AnswerForm({ question, onAnswer }: { question: unknown; onAnswer: OnAnswer }) {
  const { action_requests, question: text = question, details, choices, form } = dataOf(question);
  const answer = (value: unknown) => onAnswer(forJson(value));
  if (action_requests) return <ToolDecisions requests={listOf(action_requests).map(dataOf)} onAnswer={answer} />;
  return (
    <div className="grid grid-cols-1 gap-3">
      <p className="wrap-anywhere whitespace-pre-wrap font-medium text-base">{showValue(text)}</p>
      {details != null && (
        <div className="rounded-lg bg-subtle p-3">
          <AnyView value={details} />
        </div>
      )}
      {form ? (
        <FormAnswer fields={fieldsOf(form)} onAnswer={answer} />
      ) : (
        <PlainAnswer choices={listOf(choices)} onAnswer={answer} />
      )}
    </div>
  );
}

function FormAnswer({ fields, onAnswer }: { fields: Fields; onAnswer: OnAnswer }) {
  const [values, setValues] = useState<Data>({});
  return (
    <Form submit={t("Send answer")} onSubmit={() => onAnswer(values)}>
      <ValueInputs required fields={fields} values={values} onChange={setValues} />
    </Form>
  );
}

function PlainAnswer({ choices, onAnswer }: { choices: unknown[]; onAnswer: OnAnswer }) {
  const [text, setText] = useState("");
  const { mutate: send, isPending } = useMutation({ mutationFn: async (answer: unknown) => onAnswer(answer) });
  return (
    <fieldset disabled={isPending} className="grid min-w-0 grid-cols-1 gap-3">
      <div className="flex flex-wrap gap-2">
        {choices.map((choice) => (
          <Button key={showValue(choice)} className="max-w-full" onClick={() => send(choice)}>
            <span className="truncate">{showValue(choice)}</span>
          </Button>
        ))}
        {choices.length === 0 && (
          <>
            <Button variant="primary" icon={Check} onClick={() => send(true)}>
              {t("Approve")}
            </Button>
            <Button icon={X} onClick={() => send(false)}>
              {t("Reject")}
            </Button>
          </>
        )}
      </div>
      <form className="flex gap-2" action={() => send(text)}>
        <Input
          aria-label={t("Your answer")}
          placeholder={t("Or write an answer")}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Button type="submit" disabled={text.trim() === ""}>
          {t("Send")}
        </Button>
      </form>
    </fieldset>
  );
}
