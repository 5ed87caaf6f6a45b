// The console's pages in Chromium: the time from opening each one until its content shows, with the scripts cached.
import { chromium } from "playwright-core";
import { chromiumProgram } from "../../test/support/programs.ts";
import { BASE } from "./organization.ts";

/** Each page's path, and a text that shows only once its content has loaded. */
const PAGES = {
  "/": "Connect another system",
  "/new-connection": "Address",
  "/approvals": "Nothing is waiting",
  "/connections": "branch0",
  "/connections/erp": "Archive",
  "/connections/erp?tab=operations": "/records0/",
  "/connections/erp?tab=operations&operation=get0": "broad",
  "/connections/erp?tab=preview": "Result",
  "/connections/books?tab=query": "ledger0",
  "/integrations": "sevDesk",
  "/agents": "agent0",
  "/agents?tab=functions": "check0",
  "/agents/broad": "erp.get0",
  "/agents/broad?tab=connect": "Client ",
  "/agents/edited?tab=versions": "Version 4",
  "/agents/functions/long": "Compares records",
  "/agents/scripts/long": "step0",
  "/monitor": "Calls",
  "/monitor?tab=log": "admin@example.test",
  "/monitor?tab=runs": "long",
  "/monitor?tab=resources": "no longer returns",
  "/monitor?tab=access": "books.listLedger0",
  "/settings?tab=members": "person10@",
  "/settings?tab=approvals": "policy",
  "/settings?tab=notifications": "Hook 0",
  "/settings?tab=tokens": "Revoke",
};

/** Runs in the page. It waits for the text, for the last spinner to go, and for the frame that draws them. */
async function shown(text) {
  const isThere = (all = document.body.textContent) => all.includes(text) && !all.includes("Loading…");
  const giveUpAt = performance.now() + 20_000;
  while (!isThere()) {
    if (performance.now() > giveUpAt)
      throw new Error(`${location.href} does not show ${text}: ${document.body.textContent.slice(0, 600)}`);
    await new Promise(requestAnimationFrame);
  }
  await new Promise(requestAnimationFrame);
  return performance.getEntries().reduce((sum, { transferSize = 0 }) => sum + transferSize, 0);
}

async function longRunPath({ post }) {
  const { results } = await post("/scripts/long/test", {});
  return `${BASE}/monitor/runs/${results[0].runId}`;
}

/** Runs `work` with the pages as features. Each gives the number of bytes that it loaded. */
export async function withPages(organizations, work) {
  const browser = await chromium.launch({
    executablePath: chromiumProgram(),
    args: ["--disable-quic", "--disable-gpu"],
  });
  try {
    const tabs = new Map();
    for (const { product } of organizations) {
      const context = await browser.newContext();
      const cookies = product.admin.cookie.split("; ").map((pair) => pair.split("="));
      await context.addCookies(cookies.map(([name, value]) => ({ name, value, url: product.url })));
      tabs.set(product, await context.newPage());
    }
    const opens = (findPath, text) => ({
      first: findPath,
      async run({ product }, _round, path) {
        await tabs.get(product).goto(product.url + path);
        return { bytes: await tabs.get(product).evaluate(shown, text) };
      },
      last: ({ product }) => tabs.get(product).goto("about:blank"),
    });
    await work({
      ...Object.fromEntries(Object.entries(PAGES).map(([path, text]) => [path, opens(() => BASE + path, text)])),
      "A long script's run": opens(longRunPath, "erp.get1"),
      "Signing in": opens(() => "/sign-in?again=1", "Password"),
    });
  } finally {
    await browser.close();
  }
}
