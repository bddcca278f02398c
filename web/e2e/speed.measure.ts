// Prints the figures in docs/studio.md. It asserts no time, so it is no part of the tests.
import type { Page } from "@playwright/test";
import { median, range } from "es-toolkit";
import { test } from "./fixtures";

const NODES = Number(process.env.NODES ?? 300);
const RUNS = Number(process.env.RUNS ?? 100_000);

/** Ten chains side by side, with conditions and no layout, so that opening it includes laying it out. */
const LARGE = [
  "id: large\nstate:\n  n: {type: integer}\n  log: {type: array, reducer: append}\nnodes:",
  ...range(NODES).map((n) => `  step_${n}:\n    type: set\n    update: {log: ["{{ state.n + ${n} }}"]}`),
  "edges:",
  ...range(NODES).map(
    (n) =>
      `  - {from: ${n < 10 ? "__start__" : `step_${n - 10}`}, to: step_${n}${n % 3 ? "" : `, when: state.n > ${n}`}}`,
  ),
  "",
].join("\n");

/** The median of five loads: milliseconds from the navigation's start to the frame that shows `selector`. */
async function timeToShow(page: Page, path: string, selector: string) {
  const times = [];
  for (const _load of range(5)) {
    await page.goto("about:blank");
    await page.goto(path, { waitUntil: "commit" });
    times.push(
      await (
        await page.waitForFunction((selector) => document.querySelector(selector) && performance.now(), selector)
      ).jsonValue(),
    );
  }
  return Math.round(median(times as number[]));
}

test("script", async ({ studio: _signedIn, page }) => {
  for (const [path, text] of [
    ["/", "Map-reduce"],
    ["/workflows/example", "otherwise"],
  ] as const) {
    await page.goto(path);
    await page.getByText(text).waitFor();
    const scripts = await page.evaluate(() =>
      (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
        .filter(({ name }) => name.endsWith(".js"))
        .map((entry) => entry.encodedBodySize),
    );
    console.log(`${path}: ${Math.round(scripts.reduce((sum, size) => sum + size) / 1000)} KB of compressed script`);
  }
});

test("a large workflow", async ({ studio, page }) => {
  await studio.create(LARGE);
  console.log(`${NODES} nodes open in ${await timeToShow(page, "/workflows/large", ".react-flow__edge")} ms`);
  await studio.node("step_155").hover();
  const { x = 0, y = 0 } = (await studio.node("step_155").boundingBox()) ?? {};
  await page.mouse.down();
  const frames = page.evaluate(async () => {
    const times: number[] = [];
    while (times.length <= 120) times.push(await new Promise(requestAnimationFrame));
    return times.slice(1).map((time, index) => time - (times[index] as number));
  });
  await page.mouse.move(x + 200, y + 120, { steps: 150 });
  const gaps = (await frames).sort((a, b) => a - b);
  await page.mouse.up();
  console.log(`frames of a drag: median ${median(gaps).toFixed(1)} ms, 95th percentile ${gaps[114]?.toFixed(1)} ms`);

  await studio.node("step_154").click();
  await studio.box("log 1").click();
  const started = performance.now();
  await page.keyboard.type("x".repeat(20));
  console.log(`a keystroke in a form: ${Math.round((performance.now() - started) / 20)} ms`);
});

test("a long history", async ({ studio: _signedIn, page, server }) => {
  test.setTimeout(0);
  const headers = {
    "x-api-key": server.command("token", "create", "--workflow", "example"),
    "content-type": "application/json",
  };
  const body = JSON.stringify({ assistant_id: "example", input: { message: "A100" } });
  let left = RUNS;
  const caller = async () => {
    while (left-- > 0) await (await fetch(`${server.url}/api/lg/runs/wait`, { method: "POST", headers, body })).text();
  };
  await Promise.all(range(32).map(caller));
  console.log(
    `the history of ${RUNS} runs opens in ${await timeToShow(page, "/workflows/example/runs", "tbody tr")} ms`,
  );
  console.log(`its chart shows in ${await timeToShow(page, "/workflows/example/runs", "figure [title]")} ms`);
});
