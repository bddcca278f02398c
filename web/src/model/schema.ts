// The format's JSON Schema, from which the forms are made.
import document from "../../../docs/workflow.schema.json";

export interface Schema {
  /** The definition that this was a reference to. */
  name?: string;
  $ref?: string;
  type?: string | string[];
  const?: string;
  enum?: string[];
  title?: string;
  description?: string;
  writeOnly?: boolean;
  default?: unknown;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  additionalProperties?: Schema | boolean;
  anyOf?: Schema[];
  oneOf?: Schema[];
}

export const WORKFLOW_SCHEMA = document as unknown as Schema & { $defs: Record<string, Schema> };

/** Follows references, and drops the `null` that every optional setting allows. */
export function resolve(schema: Schema): Schema {
  const choices = (schema.anyOf ?? schema.oneOf)?.filter((choice) => choice.type !== "null");
  const name = schema.$ref?.split("/").at(-1);
  if (name) return { ...definition(name), default: schema.default, description: schema.description };
  if (choices?.length === 1) return { ...resolve(choices[0] as Schema), description: schema.description };
  return { ...schema, type: [schema.type].flat().find((type) => type !== "null") };
}

export const definition = (name: string): Schema => ({ ...resolve(WORKFLOW_SCHEMA.$defs[name] ?? {}), name });

export const NODE_SCHEMAS = new Map(
  definition("Node").oneOf?.map((schema) => [schema.properties?.type?.const as string, schema]),
);
