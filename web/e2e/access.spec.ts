import { expect, PASSWORD, test } from "./fixtures";

test("an invited viewer runs a shared workflow but can change nothing, by page or by API", async ({ studio, page }) => {
  await page.goto("/users");
  await studio.button("Invite").click();
  await studio.dialog().getByLabel("Role").selectOption("viewer");
  await studio.submit("Create link", { Email: "viewer@example.com" });
  const link = await studio.box("Link").inputValue();
  await page.goto("/workflows/example");
  await studio.menu("Actions for Order support", "Share");
  await studio.dialog().getByRole("combobox", { name: "Add a person" }).selectOption({ index: 1 });
  await studio.choose("Access of", "Can edit");
  await expect(page.getByRole("combobox", { name: "Access of" })).toHaveValue("edit");
  await page.keyboard.press("Escape");
  await studio.menu("Your account", "Sign out");
  await expect(studio.button("Sign in")).toBeVisible();

  await page.goto(link);
  await page.getByLabel("Password").fill(PASSWORD);
  await studio.button("Create account").click();
  await expect(page.getByRole("link", { name: "Order support" })).toBeVisible();
  await expect(studio.button("New workflow")).toBeHidden();
  await studio.goTo("Order support");
  const before = await studio.saved("example");
  await studio.node("ask").click();
  await page.keyboard.press("Delete");
  await expect(studio.box("Node name")).toBeDisabled();
  await expect(studio.box("Question")).toHaveAttribute("aria-readonly", "true");
  await expect(studio.button("Save")).toBeHidden();
  await studio.run({ message: "hoàn tiền A100" });
  await studio.button("Approve").click();
  await expect(studio.region("Output")).toContainText("Đã duyệt");

  const { user } = await (await studio.api("GET", "/session")).json();
  const source = before.source.replace("Order support", "Changed");
  const changes: [string, string, unknown?][] = [
    ["PUT", "/workflows/example", { source, base_version: before.version }],
    ["POST", "/workflows", { source: source.replace("id: example", "id: other") }],
    ["POST", "/workflows/example/drafts", { source }],
    ["POST", "/workflows/example/tokens", { name: "mine" }],
    ["PUT", `/workflows/example/shares/${user.id}`, { access: "edit" }],
    ["DELETE", "/workflows/example"],
    ["PATCH", `/users/${user.id}`, { role: "admin" }],
    ["PUT", "/connections/openai", { kind: "model", provider: "openai", api_key: "not-a-real-key" }],
  ];
  for (const change of changes) expect((await studio.api(...change)).status(), change[1]).toBe(403);
  expect(await studio.saved("example")).toEqual(before);
});

test("signing in keeps the address that was asked for, and a used link says so", async ({ studio, page, server }) => {
  await studio.api("DELETE", "/session");
  await page.goto(server.setupLink);
  await expect(page.getByText("This link has been used")).toBeVisible();
  await page.goto("/workflows/example/versions");
  await page.getByLabel("Email").fill("admin@example.com");
  await page.getByLabel("Password").fill("not the password");
  await studio.button("Sign in").click();
  await expect(page.getByRole("alert")).toHaveText("The email or the password is wrong.");
  await page.getByLabel("Password").fill(PASSWORD);
  await studio.button("Sign in").click();
  await expect(studio.button(/^Version 1/)).toBeVisible();
});
