import { dataOf, listOf, type Node, textOf } from "@/model/workflow";

const toolNames = (node: Node) => listOf(node.tools).map((tool) => textOf(dataOf(tool).name ?? dataOf(tool).mcp));

const SUMMARIES: Record<string, (node: Node) => unknown> = {
  llm: (node) => node.model,
  agent: (node) => toolNames(node).join(", ") || node.model,
  human: (node) => node.question,
  email: (node) => node.subject,
  workflow: (node) => node.workflow,
  wait: (node) => `${node.seconds} s`,
  fail: (node) => node.message,
  http: (node) => node.url && `${node.method ?? "GET"} ${node.url}`,
  mcp: (node) => node.tool,
  store: (node) => [node.op, listOf(node.namespace).join("/")].join(" "),
};

/** A few words on what a node does. Templates are cut down to the field that they name. */
export function summaryOf(node: Node): string {
  const written = Object.keys(dataOf(node.update)).join(", ");
  const summary = node.description || SUMMARIES[textOf(node.type)]?.(node) || written;
  return textOf(summary).replace(/\{\{\s*(?:\w+\.)?([\w.]+)[^}]*\}\}/g, "{$1}");
}
