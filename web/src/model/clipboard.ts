// Nodes travel as YAML, so they can be pasted into another workflow, a file or a chat.
import { pickBy } from "es-toolkit";
import { printJson } from "@/lib/json";
import { freeName } from "@/lib/text";
import { type Positions, positionsOf } from "./layout";
import { place, renameNode } from "./nodes";
import { isTerminal, type Point, sourcesOf, type Workflow } from "./workflow";
import { toYaml } from "./yaml";

const OFFSET = 40;

/** The nodes, the edges among them, and the fields that they mention. */
export function copyNodes(workflow: Workflow, positions: Positions, names: string[]): string | undefined {
  const copied = new Set(names.filter((name) => !isTerminal(name)));
  if (copied.size === 0) return;
  const nodes = pickBy(workflow.nodes, (_node, name) => copied.has(name));
  const edges = workflow.edges.filter((edge) => [edge.to, ...sourcesOf(edge)].every((name) => copied.has(name)));
  const text = printJson([nodes, edges]);
  const mentioned = (_field: unknown, name: string) =>
    [`.${name}`, `"${name}`, `'${name}`].some((use) => text.includes(use));
  const layout = Object.fromEntries([...positions].filter(([name]) => copied.has(name)));
  return toYaml({ state: pickBy(workflow.state, mentioned), nodes, edges, layout });
}

/** Returns the names of the new nodes. */
export function pasteNodes(workflow: Workflow, pasted: Workflow): string[] {
  for (const name of Object.keys(pasted.nodes).filter((name) => Object.hasOwn(workflow.nodes, name))) {
    renameNode(pasted, name, freeName(name, Object.keys({ ...workflow.nodes, ...pasted.nodes })));
  }
  const names = Object.keys(pasted.nodes);
  const positions = positionsOf(pasted);
  const taken = new Set(Object.values(workflow.layout ?? {}).map(String));
  const shifted = (name: string, by: number) => positions.get(name)?.map((value) => value + by) as Point;
  let shift = 0;
  while (names.some((name) => taken.has(String(shifted(name, shift))))) shift += OFFSET;
  for (const name of names) place(workflow, name, shifted(name, shift));
  Object.assign(workflow.nodes, pasted.nodes);
  for (const [name, field] of Object.entries(pasted.state)) workflow.state[name] ??= field;
  workflow.edges.push(...pasted.edges);
  return names;
}
