import { mapKeys } from "es-toolkit";
import type { Data } from "@/lib/json";
import { freeName } from "@/lib/text";
import { type Link, linkId, removeLinks } from "./edges";
import { dataOf, isTerminal, type Node, type Point, type Workflow } from "./workflow";

export interface Selection {
  nodes: string[];
  links: Link[];
}

export const NOTHING: Selection = { nodes: [], links: [] };

/** The keys of a test that are maps from node names. */
const TESTED_BY_NODE = ["answers", "mock"];

export function place(workflow: Workflow, name: string, [x, y]: Point) {
  workflow.layout ??= {};
  workflow.layout[name] = [Math.round(x) + 0, Math.round(y) + 0];
}

/** Returns the name that it got. */
export function addNode(workflow: Workflow, wanted: string, node: Node, position: Point): string {
  const name = freeName(wanted, Object.keys(workflow.nodes));
  workflow.nodes[name] = node;
  place(workflow, name, position);
  return name;
}

export function remove(workflow: Workflow, selection: Selection) {
  const nodes = new Set(selection.nodes.filter((name) => !isTerminal(name)));
  const links = new Set(selection.links.map(linkId));
  removeLinks(workflow, (link, edge) => links.has(linkId(link)) || nodes.has(link.from) || nodes.has(edge.to));
  const byNode = [workflow.nodes, workflow.layout ?? {}];
  const tested = (workflow.tests ?? []).flatMap((test) => TESTED_BY_NODE.map((key) => dataOf(test[key])));
  for (const members of [...byNode, ...tested]) for (const name of nodes) delete members[name];
}

/** Renames a key of the map at `owner[part]`, which keeps its place. */
export function renameKey(owner: Data, part: string, from: string, to: string) {
  const members = dataOf(owner[part]);
  if (Object.hasOwn(members, from)) owner[part] = mapKeys(members, (_member, key) => (key === from ? to : key));
}

export function renameNode(workflow: Workflow, from: string, to: string) {
  const renamed = (name: string) => (name === from ? to : name);
  renameKey(workflow, "nodes", from, to);
  renameKey(workflow, "layout", from, to);
  for (const test of workflow.tests ?? []) for (const key of TESTED_BY_NODE) renameKey(test, key, from, to);
  for (const edge of workflow.edges) {
    edge.from = Array.isArray(edge.from) ? edge.from.map(renamed) : renamed(edge.from);
    edge.to = renamed(edge.to);
  }
}
