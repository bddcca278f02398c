import { expect, test } from "vitest";
import { recordTest } from "@/features/tests/record";
import { graph } from "@/model/fixtures";
import { tipOf, toCheckpoint } from "./checkpoints";
import { applyEvents } from "./events";
import { traceOf } from "./trace";

const wire = (id: string, parent: string, source: string, values: object, ...tasks: object[]) => ({
  checkpoint: { checkpoint_id: id },
  parent_checkpoint: { checkpoint_id: parent },
  metadata: { source },
  values,
  tasks,
});
const asked = { id: "t", name: "ask", interrupts: [{ id: "q", value: "OK?" }] };
const tree = new Map(
  [
    wire("1", "", "input", {}, { name: "__start__", result: { n: 1 } }),
    wire("2", "1", "loop", { n: 1 }, { ...asked, result: { ok: true } }),
    wire("3", "2", "loop", { n: 1, ok: true }),
    wire("4", "2", "update", { n: 2 }, asked),
  ]
    .map(toCheckpoint)
    .map((checkpoint) => [checkpoint.id, checkpoint]),
);

test("a branch shows its own steps, and where it forked", () => {
  const { steps, open } = traceOf(tree, "4", false);
  expect(steps.map(({ kind, changes }) => [kind, changes])).toEqual([
    ["input", { n: 1 }],
    ["edit", { n: 2 }],
    ["nodes", {}],
  ]);
  expect(steps[1]?.branches).toEqual({ ids: ["3", "4"], index: 1 });
  expect(open.map(({ status }) => status)).toEqual(["waiting"]);
  expect([tipOf(tree, "1"), tipOf(tree, "3")]).toEqual(["4", "3"]);
});

test("a finished branch lights its path up to the end", () => {
  const { nodes, moves } = traceOf(tree, "3", false);
  expect([[...nodes], [...moves]]).toEqual([[["ask", { status: "done", count: 1 }]], ["__start__|ask", "ask|__end__"]]);
});

test("a stream's tokens and results show before the step is stored", () => {
  const token = (content: string) => ({
    event: "messages",
    data: [{ id: "m", type: "AIMessageChunk", content }, { langgraph_node: "a" }],
  });
  const { tree, head, replies } = applyEvents({ tree: new Map(), replies: {}, emitted: [] }, [
    {
      event: "checkpoints",
      data: {
        config: { configurable: { checkpoint_id: "1" } },
        tasks: [
          { id: "A", name: "a" },
          { id: "B", name: "b" },
        ],
      },
    },
    token("Xin "),
    token("chào"),
    { event: "tasks", data: { id: "B", name: "b", result: {}, interrupts: [] } },
  ]);
  expect(replies).toEqual({ m: { node: "a", text: "Xin chào" } });
  expect(traceOf(tree, head, true).steps[0]?.visits.map(({ status }) => status)).toEqual(["running", "done"]);
});

test("a run becomes a test with its input, its answers and what it wrote", () => {
  const workflow = { ...graph("ask>__end__"), state: { n: {}, ok: {} } };
  expect(recordTest(workflow, traceOf(tree, "3", false), { q: "yes" }).test).toEqual({
    input: { n: 1 },
    answers: { ask: ["yes"] },
    expect: ["state.ok == true"],
  });
});

test("a failure that an error edge took over shows as failed, but is not left to retry", () => {
  const handled = toCheckpoint(wire("1", "", "loop", {}, { name: "a", error: "boom", result: {} }));
  const { nodes, open } = traceOf(new Map([["1", handled]]), "1", false);
  expect([nodes.get("a")?.status, open]).toEqual(["failed", []]);
});
