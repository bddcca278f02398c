// For tests.
import { produce } from "immer";
import { readSource, writeSource } from "./source";
import type { Workflow } from "./workflow";

export const BUNDLED = import.meta.glob<string>("../../../{templates,conformance/workflows}/*.yaml", {
  eager: true,
  query: "?raw",
  import: "default",
});

export const read = (source: string) => readSource(source) as Workflow;

/** The text after an edit. */
export const edited = (source: string, recipe: (workflow: Workflow) => unknown) =>
  writeSource(
    source,
    produce(read(source), (draft) => void recipe(draft)),
  );

/** A workflow of `set` nodes with these edges, each written as `a>b`. */
export function graph(...edges: string[]): Workflow {
  const pairs = edges.map((edge) => edge.split(">") as [string, string]);
  const names = pairs.flat().filter((name) => !name.startsWith("__"));
  return {
    state: {},
    nodes: Object.fromEntries(names.map((name) => [name, { type: "set" }])),
    edges: pairs.map(([from, to]) => ({ from, to })),
  };
}
