import { bundled, expect, test } from "./fixtures";

const COUNTER = `id: counter
state:
  n: {type: integer}
  half: {type: number}
nodes:
  add: {type: set, update: {n: "{{ state.n + 1 }}"}}
  divide: {type: code, source: "def run(state):\\n    return {'half': 1 / state['n']}"}
input: [n]
edges:
  - {from: __start__, to: add}
  - {from: add, to: divide}
`;

const AGENT = `id: agent
state:
  messages: {type: messages}
nodes:
  help:
    type: agent
    model: openai:stand-in
    history: messages
    tools:
      - name: refund
        parameters: {amount: {type: number}}
        approval: true
        node: {type: set}
        returns: "paid {{ args.amount }}"
edges:
  - {from: __start__, to: help}
`;

const SURVEY = `id: survey
state:
  answers: {type: array, reducer: append}
nodes:
  colour: {type: human, question: Which?, choices: [red, green], update: {answers: ["{{ result.answer }}"]}}
  order: {type: human, question: How many?, form: {count: {type: integer}}, update: {answers: ["{{ result.answer }}"]}}
  rest: {type: wait, seconds: 3600}
edges:
  - {from: __start__, to: colour}
  - {from: __start__, to: order}
  - {from: [colour, order], to: rest}
`;

test("a draft runs unsaved, pauses at a breakpoint, steps, and becomes a test", async ({ studio, page }) => {
  await studio.open(COUNTER);
  await studio.node("add").click();
  await studio.box("n").fill("{{ state.n + 3 }}");
  await studio.button("Pause before this node").click();
  await studio.run({ n: "1" });
  await studio.expectStatus("add", "Paused");
  await studio.button("Step").click();
  await studio.expectStatus("divide", "Paused");
  await studio.button("Continue").click();
  await expect(studio.region("Output")).toContainText("n4half0.25");
  expect((await studio.saved("counter")).source).toBe(COUNTER);

  await studio.button("Save as a test").click();
  await expect(studio.dialog()).toContainText("state.half == 0.25");
  await studio.submit("Add test");
  await studio.button("Run tests").click();
  await expect(page.getByText("1 of 1 passed")).toBeVisible();
});

test("a failed node shows its error and can be retried, and large integers keep their digits", async ({
  studio,
  page,
}) => {
  await studio.open(COUNTER);
  await studio.run({ n: "-1" });
  await studio.expectStatus("divide", "Failed");
  await expect(page.getByRole("alert")).toContainText("division by zero");
  await studio.button("Retry from divide").click();
  await expect
    .poll(async () => (await (await studio.api("GET", "/workflows/counter/runs?status=error")).json()).items.length)
    .toBe(2);
  await studio.run({ n: "9007199254740992" });
  await expect(studio.region("Output")).toContainText("9007199254740993");
});

test("a reply streams into the chat, and the run outlives the page", async ({ studio, page, model }) => {
  await page.goto("/connections");
  await studio.button("New connection").click();
  await studio.submit("Save", { "API key": "not-a-real-key", "Base URL": model.url });
  await expect(page.getByRole("row", { name: "openai" })).toContainText(model.url);

  await studio.open(bundled("templates/chat.yaml"));
  await studio.tab("Run");
  await studio.box("Message").fill("<b>Hi</b>");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("log")).toHaveText("<b>Hi</b>Hello");
  await expect(page.locator(".node-card[data-status=running]")).toBeVisible();

  await page.reload();
  await studio.tab("Run");
  await expect(studio.button("Stop")).toBeVisible();
  model.finish();
  await expect(page.getByRole("log").getByRole("strong")).toHaveText("there");
  await studio.button("Steps").click();
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("7 tokens");
});

test("a tool call is edited before it is approved", async ({ studio, page, model }) => {
  await studio.api("PUT", "/connections/openai", {
    kind: "model",
    provider: "openai",
    api_key: "not-a-real-key",
    base_url: model.url,
  });
  await studio.open(AGENT);
  await studio.tab("Run");
  await studio.box("Message").fill("Refund me");
  await studio.button("Send").click();
  await studio.button("Edit").click();
  await studio.box("amount").fill("40");
  await studio.button("Send decision").click();
  await expect(page.getByRole("log")).toContainText("Done: paid 40");
});

test("parallel questions take a choice and a form, and a wait can be stopped", async ({ studio, page }) => {
  await studio.open(SURVEY);
  await studio.run();
  await studio.button("green").click();
  await studio.expectStatus("colour", "Finished");
  await studio.box("count").fill("3");
  await studio.button("Send answer").click();
  await studio.expectStatus("rest", "Running");
  await expect(page.getByRole("list", { name: "Steps" })).toContainText(/green.*count: 3/);
  await studio.button("Stop").click();
  await expect(page.getByText("Paused before rest")).toBeVisible();
});
