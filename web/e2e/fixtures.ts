import { readFileSync } from "node:fs";
import { test as base, expect, type Page } from "@playwright/test";
import { startModel } from "./model";
import { type Server, startServer } from "./server";
import { Studio } from "./studio";

export const PASSWORD = "a long password";

export const bundled = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

interface Fixtures {
  server: Server;
  model: Awaited<ReturnType<typeof startModel>>;
  /** Nobody is signed in. */
  visitor: Studio;
  /** The admin is signed in. */
  studio: Studio;
}

/** Exceptions, what the content security policy blocks, and requests to other hosts. */
function watchFaults(page: Page, origin: string): string[] {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin === origin || faults.push(request.url()));
  return faults;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  server: async ({}, use) => {
    const server = await startServer();
    await use(server);
    await server.stop();
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above
  model: async ({}, use) => {
    const model = await startModel();
    await use(model);
    model.stop();
  },
  baseURL: ({ server }, use) => use(server.url),
  visitor: async ({ page, server }, use) => {
    const faults = watchFaults(page, server.url);
    await use(new Studio(page));
    expect(faults).toEqual([]);
  },
  studio: async ({ visitor, server }, use) => {
    const account = {
      secret: server.setupLink.split("#")[1],
      email: "admin@example.com",
      name: "Admin",
      password: PASSWORD,
    };
    await expect(await visitor.api("POST", "/links/accept", account)).toBeOK();
    await use(visitor);
  },
});

export { expect };
