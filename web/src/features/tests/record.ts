// Turns a finished run into one of the workflow's tests.
import type { Trace } from "@/features/run/trace";
import { type Data, printJson } from "@/lib/json";
import { access } from "@/model/references";
import { listedFields, textOf, type Workflow } from "@/model/workflow";

/** The nodes whose results may differ from one run to the next. */
const OUTSIDE = new Set(["llm", "agent", "http", "mcp", "store"]);

const literal = (value: unknown) => (value === null ? "none" : printJson(value));

/** `answers` maps the ids of questions to what was answered. */
export function recordTest(workflow: Workflow, trace: Trace, answers: Data) {
  const steps = trace.turn;
  const visits = steps.flatMap((step) => step.visits);
  const given = new Map<string, unknown[]>();
  for (const { name, questions } of visits) {
    for (const { id } of questions) if (id in answers) given.set(name, [...(given.get(name) ?? []), answers[id]]);
  }
  const isOutside = (name: string) => OUTSIDE.has(textOf(workflow.nodes[name]?.type));
  const writers = new Map(
    visits.flatMap(({ name, result }) => Object.keys(result ?? {}).map((field) => [field, name])),
  );
  const expect = Object.keys(listedFields(workflow, "output")).flatMap((field) => {
    const [writer, value] = [writers.get(field), trace.head?.values[field]];
    if (!writer || value === undefined) return [];
    const exact = !isOutside(writer) && workflow.state[field]?.type !== "messages";
    return [exact ? `${access("state", field)} == ${literal(value)}` : access("state", field)];
  });
  const test = {
    input: steps[0]?.changes ?? {},
    ...(given.size > 0 && { answers: Object.fromEntries(given) }),
    expect,
  };
  return { test, unmocked: [...new Set(visits.map(({ name }) => name).filter(isOutside))] };
}
