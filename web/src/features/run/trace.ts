// What happened along one branch of a thread, for the timeline and the canvas.
import { groupBy, isEqual, pickBy } from "es-toolkit";
import type { Data } from "@/lib/json";
import { type Edge, END, START } from "@/model/workflow";
import { branchOf, type Checkpoint, type Task, type Tree } from "./checkpoints";

export type Status = "running" | "done" | "waiting" | "paused" | "failed";
export type Visit = Task & { status: Status };

export interface Step {
  /** The checkpoint that it started from. */
  from: Checkpoint;
  kind: "input" | "nodes" | "edit" | "fork" | "dropped";
  visits: Visit[];
  /** What an input or an edit changed. */
  changes: Data;
  /** Every checkpoint that follows `from`, if there are several, and the place of this branch's among them. */
  branches?: { ids: string[]; index: number };
}

export interface Trace {
  steps: Step[];
  head?: Checkpoint;
  /** The steps since the last input, or all that are loaded if that input is not. */
  turn: Step[];
  /** What the head has still to do. */
  open: Visit[];
  /** The nodes that ran since the last input. */
  nodes: Map<string, { status: Status; count: number }>;
  /** `from|to` for nodes that ran one after the other. */
  moves: Set<string>;
}

const KINDS: Record<string, Step["kind"]> = { update: "edit", fork: "fork", input: "dropped" };
const URGENCY: Status[] = ["done", "paused", "running", "waiting", "failed"];

function statusOf(task: Task, isHead: boolean, running: boolean): Status {
  if (task.result || !isHead) return task.error ? "failed" : "done";
  if (running) return "running";
  if (task.error) return "failed";
  return task.questions.length > 0 ? "waiting" : "paused";
}

function toStep(from: Checkpoint, next: Checkpoint | undefined, siblings: string[], running: boolean): Step {
  const kind = KINDS[next?.source ?? ""] ?? (from.tasks[0]?.name === START ? "input" : "nodes");
  const visits =
    kind === "nodes" ? from.tasks.map((task) => ({ ...task, status: statusOf(task, !next, running) })) : [];
  const changed = () => pickBy(next?.values ?? {}, (value, name) => !isEqual(value, from.values[name]));
  const changes = (kind === "input" && from.tasks[0]?.result) || (kind === "input" || kind === "edit" ? changed() : {});
  const branches = next && siblings.length > 1 ? { ids: siblings, index: siblings.indexOf(next.id) } : undefined;
  return { from, kind, visits, changes, branches };
}

export function traceOf(tree: Tree, headId: string | undefined, running: boolean): Trace {
  const branch = branchOf(tree, headId);
  const children = groupBy([...tree.values()], ({ parent }) => parent ?? "");
  const steps = branch
    .map((from, index) => toStep(from, branch[index + 1], children[from.id]?.map(({ id }) => id) ?? [], running))
    .filter(({ kind, visits, branches }) => branches || (kind === "nodes" ? visits.length > 0 : kind !== "dropped"));
  const head = branch.at(-1);
  const last = steps.at(-1);
  const open = last && last.from === head ? last.visits.filter(({ result }) => !result) : [];
  const turn = steps.slice(
    Math.max(
      0,
      steps.findLastIndex(({ kind }) => kind === "input"),
    ),
  );
  return { steps, turn, head, open, ...pathOf(turn, head?.tasks.length === 0) };
}

export const startsAtInput = (turn: Step[]) => turn[0]?.kind === "input";

function pathOf(steps: Step[], finished: boolean) {
  const nodes: Trace["nodes"] = new Map();
  const moves = new Set<string>();
  let before = new Set(startsAtInput(steps) ? [START] : []);
  const arrive = (to: string) => {
    for (const from of before) moves.add(`${from}|${to}`);
  };
  for (const { visits } of steps.filter(({ visits }) => visits.length > 0)) {
    for (const { name, status } of visits.toSorted((a, b) => URGENCY.indexOf(a.status) - URGENCY.indexOf(b.status))) {
      nodes.set(name, { status, count: (nodes.get(name)?.count ?? 0) + 1 });
    }
    const now = new Set(visits.map(({ name }) => name));
    now.forEach(arrive);
    before = now;
  }
  if (finished) arrive(END);
  return { nodes, moves };
}

export function wasTaken({ nodes, moves }: Trace, from: string, edge: Edge): boolean {
  return Array.isArray(edge.from) ? nodes.has(from) && nodes.has(edge.to) : moves.has(`${from}|${edge.to}`);
}
