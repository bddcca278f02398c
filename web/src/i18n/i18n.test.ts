import { expect, test } from "vitest";
import { definition, NODE_SCHEMAS } from "@/model/schema";
import { t } from ".";
import vietnamese from "./vi";

const sources = import.meta.glob<string>(["../**/*.{ts,tsx}", "!../**/*.test.ts"], {
  eager: true,
  query: "?raw",
  import: "default",
});
const written = Object.values(sources).flatMap((source) =>
  [...source.matchAll(/\bt\(\s*("(?:\\.|[^"\\])*")/g)].map((found) => JSON.parse(found[1] as string)),
);

test("all text in the source is in Vietnamese too", () => {
  expect(written.length).toBeGreaterThan(400);
  expect(written.filter((english) => !(english in vietnamese))).toEqual([]);
});

test("all hints that forms take from the format's schema are in Vietnamese too", () => {
  const forms = [
    ...NODE_SCHEMAS.values(),
    ...["NodeTool", "McpTools", "Deadline", "Retry", "TestCase"].map(definition),
  ];
  const hints = [...NODE_SCHEMAS.values(), ...forms.flatMap((form) => Object.values(form.properties ?? {}))].flatMap(
    ({ description }) => description ?? [],
  );
  expect(hints.filter((english) => !(english in vietnamese))).toEqual([]);
});

test("a translation keeps its placeholders", () => {
  const placeholders = (text: string) => text.match(/\{\{\w+\}\}/g)?.sort();
  for (const [english, translated] of Object.entries(vietnamese))
    expect(placeholders(translated), english).toEqual(placeholders(english));
});

test("values stay text, and one is singular", () => {
  expect(t("Delete {{name}}?", { name: "<b>{{count}} $t(Save) $&" })).toBe("Delete <b>{{count}} $t(Save) $&?");
  expect([1, 2].map((count) => t("{{count}} problems", { count }))).toEqual(["1 problem", "2 problems"]);
});
