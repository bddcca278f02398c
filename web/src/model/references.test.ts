import { expect, test } from "vitest";
import { BUNDLED, edited, read } from "./fixtures";
import { renameField } from "./references";
import type { Node, Workflow } from "./workflow";

function renamedIn(node: Node, to = "total") {
  const workflow: Workflow = { state: { sum: {} }, nodes: { node }, edges: [] };
  renameField(workflow, ["state"], "sum", to);
  return workflow.nodes.node;
}

test.each([
  ["{{ state.sum }} of {{ state.sum_all }}", "{{ state.total }} of {{ state.sum_all }}"],
  ["{% if state['sum'] > state.get(\"sum\") %}", "{% if state['total'] > state.get(\"total\") %}"],
  ["state.sum is {{ 'state.sum }}' ~ state.sum | sum }}", "state.sum is {{ 'state.sum }}' ~ state.total | sum }}"],
  ["it's {{ item.state.sum }} {{ context.sum }}", "it's {{ item.state.sum }} {{ context.sum }}"],
  ["{% raw %}{{ state.sum }}{% endraw %}{{ state.sum }}", "{% raw %}{{ state.sum }}{% endraw %}{{ state.total }}"],
])("a rename turns %j into %j", (before, after) => {
  expect(renamedIn({ question: [{ text: before }] })).toEqual({ question: [{ text: after }] });
});

test("a name that is no identifier gets brackets", () => {
  expect(renamedIn({ emit: "{{ state.sum }}{{ state['sum'] }}" }, "it's")).toEqual({
    emit: `{{ state["it's"] }}{{ state['it\\'s'] }}`,
  });
});

test("literal settings stay, and tools follow", () => {
  const agent = (field: string) => ({
    description: "{{ state.sum }}",
    history: field,
    tools: [{ node: { url: `{{ state.${field} }}` }, returns: `{{ state.${field} }}` }],
  });
  expect(renamedIn(agent("sum"))).toEqual(agent("total"));
});

test("Python follows where it reads the state and where it returns an update", () => {
  const source = (field: string) =>
    `def run(state):\n    local = {"sum": 1}  # {\n    return {"${field}": state["${field}"], "other": {"sum": 2}}\n`;
  expect(renamedIn({ source: source("sum") })).toEqual({ source: source("total") });
});

test("edges, lists and tests follow", () => {
  const workflow = (field: string): Workflow => ({
    state: { first: {}, [field]: {} },
    input: [field],
    nodes: { a: { update: { [field]: 1 } } },
    edges: [{ from: "a", to: "a", when: `state.${field} > 1` }],
    tests: [{ input: { [field]: 1 }, expect: [`state.${field}`] }],
  });
  const renamed = workflow("sum");
  renameField(renamed, ["state"], "sum", "total");
  expect(renamed).toEqual(workflow("total"));
});

test("a tool's parameter is renamed in that tool alone", () => {
  const tool = (name: string) => ({ parameters: { [name]: {} }, node: { url: `{{ args.${name} }}` } });
  const workflow: Workflow = { state: {}, nodes: { agent: { tools: [tool("id"), tool("id")] } }, edges: [] };
  renameField(workflow, ["nodes", "agent", "tools", 1, "parameters"], "id", "order");
  expect(workflow.nodes.agent?.tools).toEqual([tool("id"), tool("order")]);
});

test.each(Object.entries(BUNDLED))(
  "in %s, a renamed field leaves no reference behind and can be renamed back",
  (_name, source) => {
    for (const field of Object.keys(read(source).state)) {
      const there = edited(source, (workflow) => renameField(workflow, ["state"], field, "renamed"));
      expect(there).not.toMatch(new RegExp(`state\\.${field}\\b`));
      expect(read(edited(there, (workflow) => renameField(workflow, ["state"], "renamed", field)))).toEqual(
        read(source),
      );
    }
  },
);
