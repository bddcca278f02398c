import { expect, test } from "vitest";
import { addNode, moveNodes, removeSelection } from "./commands";
import { Editor, isDirty } from "./editor";

const source = "id: a\nstate: {}\nnodes:\n  first: {type: set}\nedges:\n  - {from: __start__, to: first}\n";
const open = (readOnly = false) => new Editor("a", readOnly, { saved: { version: 1, source }, source });

test("undo returns to the very text that was saved, and redo comes back", () => {
  const editor = open();
  addNode(editor, "human", { after: "first" });
  const added = editor.state.source;
  editor.undo();
  expect([isDirty(editor.state), editor.state.selection.nodes]).toEqual([false, []]);
  editor.redo();
  expect(editor.state.source).toBe(added);
});

test("typing in one field is undone as one", () => {
  const editor = open();
  for (const name of ["A", "AB"]) editor.set(["name"], name);
  editor.set(["description"], "C");
  expect(editor.state.past).toHaveLength(2);
});

test("moving one node moves no other", () => {
  const editor = open();
  const before = editor.state.positions;
  moveNodes(editor, [["first", [400, 400]]]);
  expect(editor.state.positions).toEqual(new Map([...before, ["first", [400, 400]]]));
});

test("broken text keeps the last graph, and the canvas cannot write over it", () => {
  const editor = open();
  editor.setSource("nodes: [");
  addNode(editor, "set", {});
  expect([editor.state.source, Object.keys(editor.state.workflow.nodes)]).toEqual(["nodes: [", ["first"]]);
});

test("a reader changes nothing", () => {
  const editor = open(true);
  editor.select({ nodes: ["first"] });
  removeSelection(editor);
  editor.set(["name"], "B");
  editor.setSource("id: b");
  expect(editor.state.source).toBe(source);
});
