import { mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { beforeAll, expect, inject, onTestFinished } from "vitest";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const VIEWS = [
  { name: "wide", size: { width: 1280, height: 800 }, colorScheme: "light" },
  { name: "narrow", size: { width: 375, height: 740 }, colorScheme: "dark" },
];

/** Holds each request for a random time, as a busy machine does, so that a test which looks too early fails. */
const delayRequests = (context, longestMs) =>
  context.route("**/*", async (route) => {
    await sleep(Math.random() * longestMs);
    await route.fallback();
  });

/** One Chromium serves all the files of a worker, and ends with it. */
let browser = null;

/** Gives a function that opens a page in a fresh profile. A script error or a blocked resource fails its test. */
export function sharedBrowser() {
  beforeAll(async () => {
    browser ??= await chromium.launch({
      executablePath: inject("chromium"),
      // Playwright would catch the signal that ends the worker, and so keep the worker alive.
      handleSIGTERM: false,
      args: ["--disable-quic", "--disable-gpu", "--disable-software-rasterizer"],
    });
  });

  return async (url, person) => {
    const context = await browser.newContext({ viewport: VIEWS[0].size, baseURL: new URL(url).origin });
    context.setDefaultTimeout(15_000);
    const cookies = person?.cookie.split("; ").map((pair) => pair.split("=")) ?? [];
    await context.addCookies(cookies.map(([name, value]) => ({ name, value, url: new URL(url).origin })));
    if (process.env.BROWSER_LAG_MS) await delayRequests(context, Number(process.env.BROWSER_LAG_MS));
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /violates.*(script|style|font|img|default)-src/.test(message.text()) && faults.push(message.text()),
    );
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** Checks the screen wide and light, then narrow and dark: no axe violation, no sideways scroll. SCREENSHOTS=folder keeps pictures. */
export async function inspect(page, name) {
  // Both are asked at once, because a page that has drawn nothing yet shows no spinner either.
  await page.locator("body", { has: page.locator("main h1"), hasNotText: "Loading…" }).waitFor();
  if (!(await page.evaluate("Boolean(window.axe)"))) await page.evaluate(AXE);
  for (const view of VIEWS.toReversed()) {
    await page.setViewportSize(view.size);
    await page.emulateMedia({ colorScheme: view.colorScheme });
    if (process.env.SCREENSHOTS) {
      mkdirSync(process.env.SCREENSHOTS, { recursive: true });
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${view.name}.png`) });
    }
    const { violations } = await page.evaluate("axe.run({resultTypes: ['violations']})");
    expect(
      violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      `${name}, ${view.name}`,
    ).toEqual([]);
    const overflow = await page.evaluate(
      "Math.max(...[document.documentElement, ...document.querySelectorAll('dialog')].map((e) => e.scrollWidth - e.clientWidth))",
    );
    expect(overflow, `${name}, ${view.name}: sideways scroll`).toBe(0);
  }
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const follow = (scope, name) => scope.getByRole("link", { name, exact: typeof name === "string" }).click();
export const see = (scope, text) => scope.getByText(text).first().waitFor();

export async function fill(scope, values) {
  for (const [label, value] of Object.entries(values))
    await scope.getByLabel(new RegExp(`^${label}\\s*(optional)?$`)).fill(value);
}
