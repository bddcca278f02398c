// Edits of edges. Like all edits, they change the workflow that they are given, which is an Immer draft.
import { uniq } from "es-toolkit";
import { type Edge, END, START, sourcesOf, type Workflow } from "./workflow";

export type EdgeKind = "always" | "when" | "otherwise" | "each" | "on_error" | "join";

export function kindOf(edge: Edge): EdgeKind {
  if (Array.isArray(edge.from)) return "join";
  if (edge.when != null) return "when";
  if (edge.each != null) return "each";
  if (edge.otherwise) return "otherwise";
  return edge.on_error ? "on_error" : "always";
}

/** One line on the canvas: an edge, or one arm of a join. */
export interface Link {
  index: number;
  from: string;
}

export const linkId = ({ index, from }: Link) => `${index}:${from}`;

export const linkOf = (id: string): Link => ({ index: Number.parseInt(id, 10), from: id.slice(id.indexOf(":") + 1) });

export const canConnect = (from: string, to: string) => from !== END && to !== START;

/** Adds an edge unless it exists. A node that already chooses among branches gets one more branch. */
export function connect(workflow: Workflow, from: string, to: string): Link {
  const existing = workflow.edges.findIndex(
    (edge) => edge.from === from && edge.to === to && kindOf(edge) === "always",
  );
  if (existing >= 0) return { index: existing, from };
  const kinds = workflow.edges.filter((edge) => edge.from === from).map(kindOf);
  const branch = kinds.includes("otherwise") ? { when: "" } : { otherwise: true };
  return { index: workflow.edges.push({ from, to, ...(kinds.includes("when") && branch) }) - 1, from };
}

export function removeLinks(workflow: Workflow, gone: (link: Link, edge: Edge) => boolean) {
  workflow.edges = workflow.edges.filter((edge, index) => {
    const sources = sourcesOf(edge);
    const left = sources.filter((from) => !gone({ index, from }, edge));
    if (left.length > 0 && left.length < sources.length) edge.from = left.length > 1 ? left : (left[0] as string);
    return left.length > 0;
  });
}

/** A join takes in the plain edges to its target; a join that becomes something else gives them back. */
export function setKind(workflow: Workflow, { index, from }: Link, kind: EdgeKind): Link {
  const edge = workflow.edges[index] as Edge;
  const expression = edge.when ?? edge.each ?? "";
  for (const key of ["when", "otherwise", "each", "on_error"]) delete edge[key];
  if (kind === "join") {
    const plain = workflow.edges.filter((other) => other.to === edge.to && kindOf(other) === "always");
    edge.from = uniq(plain.flatMap(sourcesOf));
    workflow.edges = workflow.edges.filter((other) => other === edge || !plain.includes(other));
    return { index: workflow.edges.indexOf(edge), from };
  }
  for (const other of sourcesOf(edge)) if (other !== from) workflow.edges.push({ from: other, to: edge.to });
  edge.from = from;
  if (kind === "when" || kind === "each") edge[kind] = expression;
  else if (kind !== "always") edge[kind] = true;
  return { index, from };
}

/** Puts a node in the middle of an edge, which keeps its condition. */
export function splitEdge(workflow: Workflow, index: number, node: string) {
  const edge = workflow.edges[index] as Edge;
  workflow.edges.push({ from: node, to: edge.to });
  edge.to = node;
}
