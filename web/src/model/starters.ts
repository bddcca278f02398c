import { NODE_SCHEMAS } from "./schema";
import type { Field, Node, Workflow } from "./workflow";

const SETTINGS: Record<string, Node> = {
  wait: { seconds: 5 },
  code: { source: "def run(state):\n    return {}\n" },
  store: { op: "get", namespace: ["memories"] },
};

export const chatField = (workflow: Workflow) =>
  Object.keys(workflow.state).find((name) => workflow.state[name]?.type === "messages");

/** A new node of this type. What it still needs is left out, so that validation asks for it. */
export function starter(type: string, workflow: Workflow): Node {
  const { properties = {} } = NODE_SCHEMAS.get(type) ?? {};
  const node: Node = { type, ...structuredClone(SETTINGS[type]) };
  const history = chatField(workflow);
  if ("model" in properties) Object.assign(node, { model: "openai:gpt-5.4-mini" }, history && { history });
  return node;
}

/** The part of a node's result that most likely belongs in this field. */
export function firstUpdate({ type }: Node, field: Field): string {
  if (type === "set" || type === "wait" || type === "fail" || type === "email") return "";
  if (type === "human") return field.type === "boolean" ? "{{ result.approved }}" : "{{ result.answer }}";
  if (type === "code" || type === "store" || type === "workflow") return "{{ result }}";
  return field.type === "string" ? "{{ result.text }}" : "{{ result.json }}";
}
