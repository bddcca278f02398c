import { omitBy, pickBy } from "es-toolkit";
import { dataOf, type Fields, listedFields, type Workflow } from "./workflow";

/** The input fields that a caller is meant to give, and the others: unless `input` lists them, those that nodes write. */
export function inputsOf(workflow: Workflow): { asked: Fields; others: Fields } {
  const fields = listedFields(workflow, "input");
  const written = new Set(Object.values(workflow.nodes).flatMap((node) => Object.keys(dataOf(node.update))));
  const isAsked = (_field: unknown, name: string) => Boolean(workflow.input) || !written.has(name);
  return { asked: pickBy(fields, isAsked) as Fields, others: omitBy(fields, isAsked) as Fields };
}

const SAMPLES: Record<string, unknown> = { integer: 1, number: 1, boolean: true, array: [], object: {} };

/** An input that the workflow accepts: its first test's, or else a value for each field. */
export function sampleInput(workflow: Workflow) {
  const tested = dataOf(workflow.tests?.[0]?.input);
  if (Object.keys(tested).length > 0) return tested;
  const sample = (type = "") =>
    type === "messages" ? [{ role: "user", content: "Hello" }] : (SAMPLES[type] ?? "Hello");
  return Object.fromEntries(
    Object.entries(inputsOf(workflow).asked).map(([name, field]) => [name, field.default ?? sample(field.type)]),
  );
}
