import { describe, expect, test } from "vitest";
import { copyNodes, pasteNodes } from "./clipboard";
import { connect, setKind } from "./edges";
import { BUNDLED, graph, read } from "./fixtures";
import { insertNode, type Spot } from "./insert";
import { type Positions, positionsOf, sizeOf } from "./layout";
import { remove, renameNode } from "./nodes";
import { createRouter } from "./routing";
import { scopeAt } from "./scope";
import type { Workflow } from "./workflow";

function overlaps(positions: Positions): string[] {
  const boxes = [...positions].map(([name, [x, y]]) => ({ name, x, y, ...sizeOf(name) }));
  return boxes.flatMap((a) =>
    boxes
      .filter(
        (b) =>
          a.name < b.name && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height,
      )
      .map((b) => `${a.name} ${b.name}`),
  );
}

describe("edges", () => {
  test("connecting twice makes one edge", () => {
    const workflow = graph("a>b");
    expect(connect(workflow, "a", "b")).toEqual({ index: 0, from: "a" });
    expect(workflow.edges).toHaveLength(1);
  });

  test("a node with a condition gets an otherwise edge, and then more conditions", () => {
    const workflow = graph("a>b");
    setKind(workflow, { index: 0, from: "a" }, "when");
    connect(workflow, "a", "c");
    connect(workflow, "a", "d");
    expect(workflow.edges.map(({ from: _from, ...rest }) => rest)).toEqual([
      { to: "b", when: "" },
      { to: "c", otherwise: true },
      { to: "d", when: "" },
    ]);
  });

  test("a join takes in the edges to its target, and gives them back", () => {
    const workflow = graph("a>c", "a>d", "b>c");
    const link = setKind(workflow, { index: 2, from: "b" }, "join");
    expect(workflow.edges[link.index]).toEqual({ from: ["a", "b"], to: "c" });
    setKind(workflow, link, "always");
    expect(workflow.edges).toEqual(graph("a>d", "b>c", "a>c").edges);
  });
});

describe("nodes", () => {
  const joined = (name: string): Workflow => ({
    ...graph(`${name}>b`, "c>c"),
    edges: [
      { from: [name, "b"], to: "c" },
      { from: "c", to: name },
    ],
    layout: { [name]: [0, 0] },
    tests: [{ answers: { [name]: [true] }, mock: { [name]: {} } }],
  });

  test("a rename reaches edges, the layout and tests", () => {
    const workflow = joined("a");
    renameNode(workflow, "a", "z");
    expect(workflow).toEqual(joined("z"));
  });

  test("a removal leaves no reference, and the start stays", () => {
    const workflow = joined("a");
    remove(workflow, { nodes: ["a", "__start__"], links: [] });
    expect(workflow).toEqual({ ...graph("b>c"), layout: {}, tests: [{ answers: {}, mock: {} }] });
  });

  test.each<[Spot, string[]]>([
    [{ after: "a" }, ["__start__>a", "a>b", "b>__end__", "a>new"]],
    [{ after: "b" }, ["__start__>a", "a>b", "b>new", "new>__end__"]],
    [{ within: 1 }, ["__start__>a", "a>new", "b>__end__", "new>b"]],
  ])("a node added at %j is connected and covers nothing", (spot, edges) => {
    const workflow = graph("__start__>a", "a>b", "b>__end__");
    workflow.layout = Object.fromEntries(positionsOf(workflow));
    insertNode(workflow, new Map(structuredClone([...positionsOf(workflow)])), { type: "new" }, spot);
    expect(workflow.edges).toEqual(graph(...edges).edges);
    expect(overlaps(positionsOf(workflow))).toEqual([]);
  });
});

test("pasted nodes get free names, their own edges and the fields that they need", () => {
  const origin = { ...graph("a>b", "b>c"), state: { used: { type: "string" }, idle: {} } };
  origin.nodes.a = { emit: "{{ state.used }}" };
  const target = graph("a>z");
  expect(pasteNodes(target, read(copyNodes(origin, positionsOf(origin), ["a", "b", "__end__"]) ?? ""))).toEqual([
    "a_2",
    "b",
  ]);
  expect([target.edges, target.state]).toEqual([graph("a>z", "a_2>b").edges, { used: { type: "string" } }]);
});

test.each(Object.entries(BUNDLED))("no nodes overlap in the layout of %s", (_name, source) => {
  expect(overlaps(positionsOf({ ...read(source), layout: undefined }))).toEqual([]);
  expect(overlaps(positionsOf(read(source)))).toEqual([]);
});

test("a template is offered only the names that exist where it stands", () => {
  const workflow: Workflow = {
    ...graph("a>b"),
    nodes: { b: { type: "http" } },
    edges: [{ from: "a", to: "b", each: "[]" }],
  };
  expect(Object.keys(scopeAt(workflow, ["nodes", "b", "url"]))).toEqual(["state", "context", "run", "item", "index"]);
  expect(scopeAt(workflow, ["nodes", "b", "update", "x"]).result).toHaveProperty("status");
  expect(scopeAt(workflow, ["edges", 0, "each"])).not.toHaveProperty("item");
});

test("an edge goes around the nodes in its way, and its label covers no other", () => {
  const route = createRouter(
    new Map([
      ["a", [0, 0]],
      ["b", [0, 144]],
      ["c", [0, 288]],
    ]),
  );
  const asides = [
    route("a", "b", 100, false),
    route("a", "b", 100, false),
    route("a", "c", 0, false),
    route("c", "a", 0, false),
  ].map(({ offset }) => Math.abs(offset));
  expect(asides[0]).toBe(0);
  expect(asides[1]).toBeGreaterThanOrEqual(100);
  expect(Math.min(...asides.slice(2))).toBeGreaterThan(sizeOf("b").width / 2);
});

test("a path of 10,000 nodes still gets a place for each", () => {
  const chain = graph(...Array.from({ length: 10_000 }, (_, index) => `n${index}>n${index + 1}`));
  expect(new Set([...positionsOf(chain).values()].map(String)).size).toBe(10_003);
});
