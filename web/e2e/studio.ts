import AxeBuilder from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";

/** The steps that a person takes in the studio. */
export class Studio {
  constructor(readonly page: Page) {}

  button = (name: string | RegExp) => this.page.getByRole("button", { name, exact: true });
  box = (name: string) => this.page.getByRole("textbox", { name, exact: true });
  node = (name: string) => this.page.locator(`.react-flow__node[data-id="${name}"]`);
  region = (name: string) => this.page.getByRole("region", { name, exact: true });
  dialog = () => this.page.getByRole("dialog").filter({ has: this.page.getByRole("heading") });
  goTo = (name: string) => this.page.getByRole("link", { name, exact: true }).click();
  tab = (name: string) => this.page.getByRole("tab", { name }).click();
  choose = (label: string, option: string) =>
    this.page.getByRole("combobox", { name: label }).selectOption({ label: option });

  async menu(trigger: string, item: string) {
    await this.button(trigger).last().click();
    await this.page.getByRole("menuitem", { name: item, exact: true }).click();
  }

  /** Fills in the open dialog and sends it. */
  async submit(button: string, fields: Record<string, string> = {}) {
    for (const [label, value] of Object.entries(fields))
      await this.dialog().getByLabel(label, { exact: true }).fill(value);
    await this.dialog().getByRole("button", { name: button, exact: true }).click();
  }

  /** Calls the API as the page's user. */
  api(method: string, path: string, data?: unknown) {
    return this.page.request.fetch(`/api${path}`, { method, data, headers: { "Sec-Fetch-Site": "same-origin" } });
  }

  async create(source: string): Promise<string> {
    const response = await this.api("POST", "/workflows", { source });
    await expect(response).toBeOK();
    return (await response.json()).id;
  }

  async open(source: string) {
    await this.page.goto(`/workflows/${await this.create(source)}`);
    await expect(this.node("__start__")).toBeVisible();
  }

  saved = async (id: string) => (await this.api("GET", `/workflows/${id}`)).json();

  async rename(name: string) {
    await this.box("Node name").fill(name);
    await this.box("Node name").press("Enter");
    await expect(this.node(name)).toBeVisible();
  }

  async drag(from: Locator, to: Locator | { x: number; y: number }) {
    await from.hover();
    await this.page.mouse.down();
    const box = "x" in to ? { ...to, width: 0, height: 0 } : await to.boundingBox();
    if (box) await this.page.mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps: 4 });
    await this.page.mouse.up();
  }

  connect = (from: string, to: Locator | { x: number; y: number }) => this.drag(this.node(from).locator(".source"), to);

  async save(version: number) {
    await this.button("Save").click();
    await expect(this.page.getByText(`v${version}`, { exact: true })).toBeVisible();
  }

  async run(input: Record<string, string> = {}) {
    await this.tab("Run");
    for (const [name, value] of Object.entries(input)) await this.box(name).fill(value);
    await this.button(/^(Start run|Run on this thread)$/).click();
  }

  expectStatus = (node: string, status: string) =>
    expect(this.node(node).getByRole("img", { name: status })).toBeVisible();

  async expectAccessible() {
    const { violations } = await new AxeBuilder({ page: this.page })
      .options({ resultTypes: ["violations"] })
      .setLegacyMode()
      .analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)),
    ).toEqual([]);
  }
}
