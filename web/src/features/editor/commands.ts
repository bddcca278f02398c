// What the toolbar, the palette and the keyboard do to the graph.
import { copyNodes, pasteNodes } from "@/model/clipboard";
import { canConnect, connect } from "@/model/edges";
import { insertNode, type Spot } from "@/model/insert";
import { arrange } from "@/model/layout";
import { place, remove } from "@/model/nodes";
import { readSource } from "@/model/source";
import { starter } from "@/model/starters";
import { END, type Point } from "@/model/workflow";
import type { Editor } from "./editor";

/** Adds a node at `spot`, or else after the selected node or within the selected edge. */
export function addNode(editor: Editor, type: string, spot: Spot) {
  const { nodes, links } = editor.state.selection;
  const selected = { after: nodes.length === 1 && nodes[0] !== END ? nodes[0] : undefined, within: links[0]?.index };
  const where = spot.at ? spot : { ...selected, ...spot };
  const name = editor.draw((workflow, positions) => insertNode(workflow, positions, starter(type, workflow), where));
  if (name) editor.inspect({ nodes: [name] });
}

export function connectNodes(editor: Editor, from: string, to: string) {
  const link = canConnect(from, to) && editor.draw((workflow) => connect(workflow, from, to));
  if (link) editor.inspect({ links: [link] });
}

export function moveNodes(editor: Editor, moves: Iterable<[string, Point]>, group?: string) {
  editor.draw((workflow) => {
    for (const [name, point] of moves) place(workflow, name, point);
  }, group);
}

export const arrangeNodes = (editor: Editor) => moveNodes(editor, arrange(editor.state.workflow));

export function removeSelection(editor: Editor) {
  const { selection } = editor.state;
  if (editor.readOnly || selection.nodes.length + selection.links.length === 0) return;
  editor.select({});
  editor.draw((workflow) => remove(workflow, selection));
}

export function copySelection(editor: Editor): string | undefined {
  const { workflow, positions, selection } = editor.state;
  return copyNodes(workflow, positions, selection.nodes);
}

export function paste(editor: Editor, text = "") {
  const pasted = readSource(text);
  if (!pasted || Object.keys(pasted.nodes).length === 0) return;
  editor.select({ nodes: editor.draw((workflow) => pasteNodes(workflow, pasted)) ?? [] });
}

export const duplicateSelection = (editor: Editor) => paste(editor, copySelection(editor));
