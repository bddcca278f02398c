import { Wrench } from "lucide-react";
import { lazy, Suspense } from "react";
import { contentText } from "@/features/values/messages";
import { AnyView } from "@/features/values/ValueView";
import { t } from "@/i18n";
import type { Data } from "@/lib/json";
import { dataOf, listOf, textOf } from "@/model/workflow";
import { Disclosure } from "@/ui/Disclosure";
import { useRunState } from "./context";

const Markdown = lazy(() => import("./Markdown"));

export function Chat({ field }: { field: string }) {
  const [stored, replies] = useRunState(({ trace, replies }) => [trace.head?.values[field], replies] as const);
  const messages = listOf(stored).map(dataOf);
  const streaming = Object.entries(replies).filter(([id]) => !messages.some((message) => message.id === id));
  const all = [...messages, ...streaming.map(([id, { text }]) => ({ id, type: "ai", content: text }))];
  return (
    <div role="log" aria-label={t("Conversation")} className="grid grid-cols-1 gap-3">
      {all.map((message) => (
        <Message key={textOf(message.id)} message={message} />
      ))}
    </div>
  );
}

function Message({ message }: { message: Data }) {
  const text = contentText(message.content);
  if (message.type === "human") {
    return (
      <p className="wrap-anywhere ml-8 justify-self-end whitespace-pre-wrap rounded-2xl rounded-br-md bg-brand px-3 py-2 text-white">
        {text}
      </p>
    );
  }
  if (message.type === "tool")
    return <ToolNote title={t("{{name}} answered", { name: textOf(message.name) })} value={text} />;
  return (
    <>
      {text && (
        <div className="wrap-anywhere mr-4 grid grid-cols-1 gap-2 justify-self-start rounded-2xl rounded-bl-md bg-subtle px-3 py-2">
          <Suspense fallback={text}>
            <Markdown text={text} />
          </Suspense>
        </div>
      )}
      {listOf(message.tool_calls)
        .map(dataOf)
        .map((call) => (
          <ToolNote key={textOf(call.id)} title={t("Calls {{name}}", { name: textOf(call.name) })} value={call.args} />
        ))}
    </>
  );
}

function ToolNote({ title, value }: { title: string; value: unknown }) {
  const summary = (
    <span className="flex items-center gap-1.5 text-muted text-xs">
      <Wrench className="size-3" />
      {title}
    </span>
  );
  return (
    <Disclosure summary={summary}>
      <AnyView value={value} />
    </Disclosure>
  );
}
