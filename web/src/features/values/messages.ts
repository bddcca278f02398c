import { printJson } from "@/lib/json";
import { dataOf, listOf, textOf } from "@/model/workflow";

const SPEAKERS = new Set<unknown>(["human", "user", "ai", "assistant", "system", "tool"]);

/** A message's content is text, or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  return listOf(content)
    .map((block) => textOf(block) || textOf(dataOf(block).text))
    .join("");
}

/** A list of messages as a line each, such as `ai: Hello`. Nothing, if the value is no such list. */
export function transcript(value: unknown): string | undefined {
  const lines = listOf(value)
    .map(dataOf)
    .map(({ type, role = type, content, tool_calls }) => {
      if (content === undefined || !SPEAKERS.has(role)) return undefined;
      const calls = listOf(tool_calls).map((call) => `${dataOf(call).name}(${printJson(dataOf(call).args)})`);
      return `${role}: ${[contentText(content), ...calls].join(" ").trim()}`;
    });
  return lines.length > 0 && lines.every(Boolean) ? lines.join("\n") : undefined;
}
