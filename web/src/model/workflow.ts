// A workflow as the editor sees it. A draft may be invalid, so only what drawing needs is taken for granted.
import { type Data, isData } from "@/lib/json";

export const START = "__start__";
export const END = "__end__";

export type Path = (string | number)[];
export type Point = [x: number, y: number];

export interface Field extends Data {
  type?: string;
  description?: string;
  default?: unknown;
  reducer?: string;
}
export type Fields = Record<string, Field>;

export interface Node extends Data {
  type?: string;
}

export interface Edge extends Data {
  from: string | string[];
  to: string;
  when?: string;
  otherwise?: boolean;
  each?: string;
  on_error?: boolean;
}

export interface Workflow extends Data {
  state: Fields;
  context?: Fields;
  nodes: Record<string, Node>;
  edges: Edge[];
  layout?: Record<string, Point>;
  tests?: Data[];
}

export const emptyWorkflow = (): Workflow => ({ state: {}, nodes: {}, edges: [] });

export const isTerminal = (name: string) => name === START || name === END;
export const sourcesOf = (edge: Edge) => [edge.from].flat();
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const dataOf = (value: unknown): Data => (isData(value) ? value : {});
export const textOf = (value: unknown) => (typeof value === "string" ? value : "");
export const fieldsOf = (value: unknown) =>
  Object.fromEntries(Object.entries(dataOf(value)).map(([name, field]) => [name, dataOf(field)])) as Fields;

/** The state's fields that the workflow's `input` or `output` lists, which by default is all of them. */
export function listedFields(workflow: Workflow, list: "input" | "output"): Fields {
  const names = workflow[list];
  return Object.fromEntries(Object.entries(workflow.state).filter(([name]) => !names || listOf(names).includes(name)));
}

export const hasReducer = (field: Field) => field.type === "messages" || (field.reducer ?? "replace") !== "replace";

const isText = (value: unknown) => typeof value === "string";
const isEdge = (edge: unknown) => isData(edge) && isText(edge.to) && [edge.from].flat().every(isText);
const isPoint = (point: unknown) => Array.isArray(point) && point.length === 2 && point.every(Number.isFinite);
const mapOf = (value: unknown, fits: (member: unknown) => boolean) =>
  value == null || (isData(value) && Object.values(value).every(fits));
const seqOf = (value: unknown, fits: (member: unknown) => boolean) =>
  value == null || (Array.isArray(value) && value.every(fits));

/** The document as a workflow, if it has enough of that shape to be drawn. */
export function asWorkflow(document: unknown): Workflow | undefined {
  if (!isData(document)) return;
  const { state, context, nodes, edges, layout, tests } = document;
  const maps = [state, context, nodes].every((members) => mapOf(members, isData));
  if (!(maps && mapOf(layout, isPoint) && seqOf(edges, isEdge) && seqOf(tests, isData))) return;
  return { ...document, state: state ?? {}, nodes: nodes ?? {}, edges: edges ?? [] } as Workflow;
}
