import { expect, test } from "vitest";
import { parseJson, printJson } from "@/lib/json";
import { NUMBER, templateFor } from "./notations";

test("a typed integer keeps every digit", () => {
  expect([" 12 ", "0.5", "9007199254740993", ""].map(NUMBER.parse)).toEqual([12, 0.5, 9007199254740993n, undefined]);
});

test.each(["1,000", "1 000", "0x10", "1e999", "twelve"])("%j is refused rather than guessed at", (text) => {
  expect(() => NUMBER.parse(text)).toThrow("Enter a number");
});

test("a template becomes a number or a truth value only where one is wanted", () => {
  expect(["string", "integer", "boolean"].map((type) => ["5", "true", "{{ 5 }}"].map(templateFor(type).parse))).toEqual(
    [
      ["5", "true", "{{ 5 }}"],
      [5, "true", "{{ 5 }}"],
      ["5", true, "{{ 5 }}"],
    ],
  );
});

test("JSON is read with every digit", () => {
  expect(parseJson('{"n": [9007199254740993, 1.5e300]}')).toEqual({ n: [9007199254740993n, 1.5e300] });
  expect(printJson({ n: [9007199254740993n] })).toBe('{"n":[9007199254740993]}');
});
