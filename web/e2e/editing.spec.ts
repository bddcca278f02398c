import { readdirSync, readFileSync } from "node:fs";
import { parse } from "yaml";
import { bundled, expect, test } from "./fixtures";
import { Studio } from "./studio";

const SOURCE = `id: notes
name: Notes
# Keep this comment.
state:
  text: {type: string}
  big: {type: integer, default: 9007199254740993}
nodes:
  first:
    type: set
    update: {text: "{{ state.text }}!"}
edges:
  - {from: __start__, to: first}
  - {from: first, to: __end__}
`;

test("opening a bundled workflow and each of its forms changes nothing", async ({ studio, page }) => {
  const sources = readdirSync("../templates").map((file) => bundled(`templates/${file}`));
  const ids = ["example", ...(await Promise.all(sources.map((source) => studio.create(source))))];
  for (const id of ids) {
    await page.goto(`/workflows/${id}`);
    await expect(studio.node("__start__")).toBeVisible();
    for (const node of await page.locator(".react-flow__node").all()) await node.click();
    await studio.tab("State");
    await studio.button("YAML").click();
    await expect(studio.box("Workflow source")).toContainText(`id: ${id}`);
    await expect(studio.button("Save")).toBeDisabled();
    const downloading = page.waitForEvent("download");
    await studio.menu(`Actions for ${await page.getByRole("heading", { level: 1 }).innerText()}`, "Download");
    expect(readFileSync(await (await downloading).path(), "utf8")).toBe((await studio.saved(id)).source);
  }
});

test("an invalid draft shows its fault, survives a reload, and saves once mended", async ({ studio, page }) => {
  await studio.open(SOURCE);
  await studio.node("first").click();
  await studio.box("text").fill("{{ state.txet }}!");
  await expect(page.getByRole("tabpanel")).toContainText("did you mean text?");
  await studio.button("Save").click();
  await expect(page.getByText("Not saved").first()).toBeVisible();

  await page.reload();
  await expect(studio.node("first").getByRole("img", { name: "unknown field" })).toBeVisible();
  await studio.button("1 problem").click();
  await page.getByRole("menuitem").click();
  await studio.box("text").fill("{{ state.text }}?");
  await studio.rename("only");
  await studio.tab("State");
  await page.locator("summary", { hasText: "text" }).click();
  await studio.box("Name").fill("body");
  await studio.box("Name").press("Enter");
  await studio.save(2);
  expect((await studio.saved("notes")).source).toBe(
    SOURCE.replaceAll("text", "body").replaceAll("first", "only").replace("!", "?"),
  );
});

test("the keyboard copies, pastes, deletes, undoes and redoes, and the YAML is the same document", async ({
  studio,
  page,
}) => {
  await studio.open(SOURCE);
  await studio.node("first").click();
  for (const keys of ["Control+c", "Control+v"]) await page.keyboard.press(keys);
  await expect(studio.node("first_2")).toBeVisible();
  for (const keys of ["Control+a", "Delete"]) await page.keyboard.press(keys);
  await expect(page.locator(".react-flow__node")).toHaveCount(2);
  for (const keys of ["Control+z", "Control+z"]) await page.keyboard.press(keys);
  await expect(studio.button("Save")).toBeDisabled();
  await page.keyboard.press("Control+Shift+z");

  await studio.button("YAML").click();
  await expect(studio.box("Workflow source")).toContainText("first_2:");
  await studio.box("Workflow source").fill(SOURCE.replaceAll("first", "typed"));
  await studio.button("Canvas").click();
  await studio.node("typed").click();
  await studio.button("Code").first().click();
  await expect(page.locator(".cm-marked").first()).toContainText("def typed");
});

test("a save over someone else's is caught, and the two merge", async ({ studio, page }) => {
  await studio.open(SOURCE);
  await studio.box("Name").fill("Mine");
  await studio.api("PUT", "/workflows/notes", { source: SOURCE.replace("!", "?"), base_version: 1 });
  await studio.button("Save").click();
  await expect(page.getByText("Version 2 was saved while you were editing")).toBeVisible();
  await studio.submit("Merge into my draft");
  await studio.save(3);
  expect((await studio.saved("notes")).source).toBe(SOURCE.replace("!", "?").replace("Notes", "Mine"));
});

test("a workflow is imported, duplicated, found and deleted", async ({ studio, page }) => {
  const upload = (text: string) =>
    page
      .locator("input[type=file]")
      .setInputFiles({ name: "notes.yaml", mimeType: "text/yaml", buffer: Buffer.from(text) });
  await page.goto("/");
  await upload(SOURCE.replace("type: set", "type: sett"));
  await studio.submit("Create");
  await expect(page.getByRole("alert")).toContainText("Line 9");
  await studio.submit("Cancel");
  await upload(`\ufeff${SOURCE.replaceAll("\n", "\r\n")}`);
  await studio.submit("Create");
  await expect(studio.node("first")).toBeVisible();
  await studio.menu("Actions for Notes", "Duplicate");
  await studio.submit("Create");
  await expect(page).toHaveURL(/notes-copy$/);

  await studio.goTo("Workflows");
  await page.getByRole("searchbox").fill("copy");
  await expect(page.getByRole("listitem")).toHaveCount(1);
  await studio.menu("Actions for Notes copy", "Delete");
  await expect(studio.dialog()).toContainText("Versions1");
  await studio.submit("Delete");
  await expect(page.getByText("Nothing matches your search")).toBeVisible();
});

test("the pointer drops, moves, selects and joins nodes, and another tab follows the draft", async ({
  studio,
  page,
  context,
}) => {
  await studio.open(SOURCE);
  const other = new Studio(await context.newPage());
  await other.page.goto("/workflows/notes");
  await expect(other.node("first")).toBeVisible();
  await page.bringToFront();

  await studio.drag(studio.button("Wait"), { x: 900, y: 480 });
  await studio.connect("__start__", studio.node("wait"));
  await studio.connect("wait", studio.node("__end__"));
  await studio.choose("Follow this edge", "After several nodes");
  await expect(page.getByText("wait for all")).toHaveCount(2);
  await expect(other.node("wait")).toBeAttached();

  await page.keyboard.down("Shift");
  await studio.node("first").click();
  await studio.node("wait").click();
  await page.keyboard.up("Shift");
  await expect(page.getByText("2 selected")).toBeVisible();
  await studio.drag(studio.node("first"), { x: 400, y: 480 });
  await studio.save(2);
  const { edges, layout } = parse((await studio.saved("notes")).source);
  expect(edges).toContainEqual({ from: ["first", "wait"], to: "__end__" });
  expect(layout.first[0]).toBeLessThan(-100);
  expect(layout.wait[0] - layout.first[0]).toBeLessThan(300);
});
