// How values are typed in.
import { t } from "@/i18n";
import { isData, printJson } from "@/lib/json";
import { fromYaml, narrow, toYaml } from "@/model/yaml";

export interface Notation {
  format: (value: unknown) => string;
  /** Throws what is wrong with the text. */
  parse: (text: string) => unknown;
}

export const isBlank = (value: unknown) =>
  value === undefined || value === "" || ((isData(value) || Array.isArray(value)) && Object.keys(value).length === 0);

export const showValue = (value: unknown, indent?: number) =>
  typeof value === "string" ? value : printJson(value, indent);

function readNumber(text: string): unknown {
  if (/^-?\d+$/.test(text)) return narrow(BigInt(text));
  return /^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

export const TEXT: Notation = { format: showValue, parse: (text) => text || undefined };

export const NUMBER: Notation = {
  format: showValue,
  parse(text) {
    const number = readNumber(text.trim());
    if (number === undefined && text.trim() !== "") throw new Error(t("Enter a number, such as 12 or 0.5."));
    return number;
  },
};

/** YAML takes in JSON too. */
export const YAML: Notation = { format: toYaml, parse: (text) => (text.trim() === "" ? undefined : fromYaml(text)) };

/** A template, unless a number or a truth value is wanted and the text is one. */
export const templateFor = (type: string | undefined): Notation => ({
  format: showValue,
  parse(text) {
    if (type === "boolean" && /^(true|false)$/.test(text)) return text === "true";
    return (type === "number" || type === "integer" ? readNumber(text) : undefined) ?? text;
  },
});

export function notationFor(type: string | undefined): Notation {
  if (type === "string") return TEXT;
  return type === "number" || type === "integer" ? NUMBER : YAML;
}
