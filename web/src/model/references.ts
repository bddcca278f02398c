// Finds and renames what refers to a field, in templates, expressions and Python.
import { escapeRegExp } from "es-toolkit";
import { get } from "es-toolkit/compat";
import { type Data, isData } from "@/lib/json";
import { renameKey } from "./nodes";
import { dataOf, listOf, type Path, type Workflow } from "./workflow";

const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const JINJA = new RegExp(String.raw`\{%[-+]?\s*raw\b[^]*?endraw\b|\{[{%](?:${STRING}|[^"'])*?[}%]\}`, "g");
const PYTHON_TOKEN = new RegExp(String.raw`#.*|\breturn\s*\{|[{}]|(${STRING})(?=\s*:)|${STRING}`, "g");

/** The settings that are never templates. A tool's `node` and `returns` are visited on their own. */
const LITERAL = new Set(
  "type workflow connection model history schema tool method op scope source approvers channels deadline retry description tools".split(
    " ",
  ),
);

interface Rename {
  root: "state" | "context" | "args";
  from: string;
  to: string;
}

/** How a template names a member. */
export const access = (root: string, name: string) =>
  /^[A-Za-z_]\w*$/.test(name) ? `${root}.${name}` : `${root}[${JSON.stringify(name)}]`;

const requote = (name: string, quote: string) =>
  quote + name.replace(new RegExp(`[\\\\${quote}]`, "g"), "\\$&") + quote;

const lookup = ({ root, from }: Rename) =>
  String.raw`(?<![\w.])(${root}(?:\[|\.get\()\s*)(["'])${escapeRegExp(from)}\2`;

function inExpression(expression: string, rename: Rename): string {
  const dotted = String.raw`(?<![\w.])(${rename.root}\.${escapeRegExp(rename.from)})(?![\p{L}\p{N}_(])`;
  const pattern = new RegExp(`${lookup(rename)}|${dotted}|${STRING}`, "gu");
  return expression.replace(pattern, (found, opening, quote, member) => {
    if (opening) return opening + requote(rename.to, quote);
    return member ? access(rename.root, rename.to) : found;
  });
}

function inTemplate(value: unknown, rename: Rename): unknown {
  if (typeof value === "string") {
    return value.replace(JINJA, (block) => (block.endsWith("endraw") ? block : inExpression(block, rename)));
  }
  if (Array.isArray(value) || isData(value)) {
    for (const [key, member] of Object.entries(value)) (value as Data)[key] = inTemplate(member, rename);
  }
  return value;
}

/** Renames the keys of the dictionaries that `return` spells out, but not those nested in them. */
function inReturnedKeys(source: string, { from, to }: Rename): string {
  const open: boolean[] = [];
  return source.replace(PYTHON_TOKEN, (token, key?: string) => {
    if (token === "}") open.pop();
    else if (token === "{" || token.startsWith("return")) open.push(token !== "{");
    return open.at(-1) && key?.slice(1, -1) === from ? requote(to, token.charAt(0)) : token;
  });
}

function renameInNode(node: Data, rename: Rename) {
  for (const [key, value] of Object.entries(node)) {
    const isHumanForm = key === "form" && node.type === "human";
    if (!LITERAL.has(key) && !isHumanForm) node[key] = inTemplate(value, rename);
  }
  for (const tool of listOf(node.tools)) renameInTool(dataOf(tool), rename);
  if (typeof node.source === "string") {
    const pattern = new RegExp(lookup(rename), "g");
    node.source = node.source.replace(pattern, (_found, opening, quote) => opening + requote(rename.to, quote));
  }
  if (rename.root === "state" && node.history === rename.from) node.history = rename.to;
}

function renameInTool(tool: Data, rename: Rename) {
  renameInNode(dataOf(tool.node), rename);
  if (tool.returns !== undefined) tool.returns = inTemplate(tool.returns, rename);
}

/** Renames one of the fields at `path`, and what names it: the state's, the context's or a tool's parameters. */
export function renameField(workflow: Workflow, path: Path, from: string, to: string) {
  const part = String(path.at(-1));
  const owner = path.length === 1 ? workflow : dataOf(get(workflow, path.slice(0, -1)));
  renameKey(owner, part, from, to);
  if (part === "state" || part === "context") renameInWorkflow(workflow, { root: part, from, to });
  if (part === "parameters") renameInTool(owner, { root: "args", from, to });
}

function renameInWorkflow(workflow: Workflow, rename: Rename) {
  const { root, from, to } = rename;
  const expression = (value: unknown) => (typeof value === "string" ? inExpression(value, rename) : value);
  for (const node of Object.values(workflow.nodes)) renameInNode(node, rename);
  for (const edge of workflow.edges as Data[]) {
    for (const key of ["when", "each"]) if (key in edge) edge[key] = expression(edge[key]);
  }
  for (const test of workflow.tests ?? []) {
    renameKey(test, root === "state" ? "input" : "context", from, to);
    if (Array.isArray(test.expect)) test.expect = test.expect.map(expression);
  }
  if (root !== "state") return;
  for (const node of Object.values(workflow.nodes)) {
    renameKey(node, "update", from, to);
    if (typeof node.source === "string" && !node.update) node.source = inReturnedKeys(node.source, rename);
  }
  for (const key of ["input", "output"]) {
    if (workflow[key]) workflow[key] = listOf(workflow[key]).map((name) => (name === from ? to : name));
  }
}
