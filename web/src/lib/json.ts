// JSON whose large integers keep their digits: they are read as BigInt and written back as they came.

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

export type Data = Record<string, unknown>;

export const isData = (value: unknown): value is Data =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function parseJson(text: string): unknown {
  return JSON.parse(text, (_key, value, context?: { source?: string }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source ?? "")
      ? BigInt(context?.source as string)
      : value,
  );
}

/** A copy that `JSON.stringify` accepts. */
export function forJson<T>(value: T): T {
  if (typeof value === "bigint") return JSON.rawJSON(String(value)) as T;
  if (Array.isArray(value)) return value.map(forJson) as T;
  if (!isData(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, forJson(member)])) as T;
}

export const printJson = (value: unknown, indent?: number) => JSON.stringify(forJson(value), null, indent);
