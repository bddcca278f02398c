// Changes a YAML document to hold a new value. What stays the same keeps its comments, quotes and style.
import { isEqual } from "es-toolkit";
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { type Data, isData } from "@/lib/json";
import type { Path } from "./workflow";
import { CONVERSION, narrow } from "./yaml";

/** The parts whose members are written on one line each. */
const ONE_LINE = new Set<unknown>(["state", "context", "edges", "layout"]);

export function reconcile(document: Document, value: unknown) {
  document.contents = patch(document, document.contents, value, []);
}

function patch(document: Document, node: unknown, value: unknown, path: Path): Node {
  if (isScalar(node) && isEqual(narrow(node.value), value)) return node;
  // Anchors come first and are patched by now, so an alias whose anchor changed or went is written out.
  if (isAlias(node) || merges(node)) {
    if (isEqual(plain(document, node as Node), value)) return node as Node;
  } else if (isMap(node) && isData(value)) return patchMap(document, node, value, path);
  else if (isSeq(node) && Array.isArray(value)) return patchSeq(document, node, value, path);
  const { comment, commentBefore, spaceBefore } = isNode(node) ? node : ({} as Node);
  return Object.assign(create(document, value, path), { comment, commentBefore, spaceBefore });
}

const merges = (node: unknown) =>
  isMap(node) && node.items.some(({ key }) => isScalar(key) && key.source === "<<" && key.type === "PLAIN");

function plain(document: Document, node: Node): unknown {
  try {
    return node.toJS(document, CONVERSION);
  } catch {
    return undefined;
  }
}

function create(document: Document, value: unknown, path: Path): Node {
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  if (isCollection(node) && ONE_LINE.has(path[0])) {
    const members = node.items.map((item) => (isMap(node) ? (item as Pair).value : item));
    for (const member of path.length === 1 ? members : [node]) if (isCollection(member)) member.flow = true;
  }
  return node;
}

function patchMap(document: Document, map: YAMLMap, value: Data, path: Path): YAMLMap {
  const keyOf = (pair: Pair) => String(isScalar(pair.key) ? pair.key.value : pair.key);
  const known = new Set(map.items.map(keyOf));
  const added = Object.keys(value).filter((key) => !known.has(key) && value[key] !== undefined);
  if (known.size === 0 && added.length > 0) map.flow = false;
  map.items = map.items.filter((pair) => {
    if (Object.hasOwn(value, keyOf(pair)) && value[keyOf(pair)] !== undefined) return true;
    // One key went and another came: that is a rename, which keeps its place and its comments.
    const renamed = added.shift();
    if (renamed !== undefined) pair.key = patch(document, pair.key, renamed, path);
    return renamed !== undefined;
  });
  for (const key of added) map.items.push(document.createPair(key, null));
  for (const pair of map.items) pair.value = patch(document, pair.value, value[keyOf(pair)], [...path, keyOf(pair)]);
  return map;
}

function patchSeq(document: Document, seq: YAMLSeq, values: unknown[], path: Path): YAMLSeq {
  if (seq.items.length === 0 && values.length > 0) seq.flow = false;
  // Items that went are found by comparing, so that their neighbours keep their own comments.
  let surplus = seq.items.length - values.length;
  const kept: unknown[] = [];
  for (const item of seq.items) {
    if (surplus > 0 && !isEqual(plain(document, item as Node), values[kept.length])) surplus--;
    else kept.push(item);
  }
  seq.items = values.map((value, index) => patch(document, kept[index], value, [...path, index]));
  return seq;
}
