import { dataOf, listOf, textOf } from "@/model/workflow";

/** A message's content is text, or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  return listOf(content)
    .map((block) => textOf(block) || textOf(dataOf(block).text))
    .join("");
}
