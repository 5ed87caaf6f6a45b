// The rules of the sandbox's library are tested beside it. This is the built product, on a server far from en-US and UTC.
import { expect, test } from "vitest";
import { sharedProduct } from "./support/product.ts";
import { withWaitingRuns } from "./support/waiting.ts";

const product = sharedProduct("sqlite", { TZ: "Asia/Tokyo", LANG: "tr_TR.UTF-8", LC_ALL: "tr_TR.UTF-8" });

test("a run formats for the zone that it names, otherwise for en-US and UTC, and has the same values after a restart", async () => {
  const org = await withWaitingRuns(product);
  const run = await org.run(`const at = new Date("2026-03-31T23:30Z");
    const see = async () => [
      at.toLocaleDateString("de-DE", { timeZone: "Europe/Berlin" }), at.toLocaleString(), at.toLocaleString("default", { month: "long" }),
      new Intl.NumberFormat().format(99999999999999.99), "i".toLocaleUpperCase([]), "ı".localeCompare("i"),
      structuredClone(new Date("March 31, 2026 10:00")).toISOString(), new URL("/a b?c=ä", "https://shop.test").href,
      new Uint8Array(await crypto.subtle.digest("SHA-1", new TextEncoder().encode("abc"))).toHex(),
    ];
    const before = await see();
    await writes.outcome(await api.finance.pay({ body: { amount: 1, memo: before[0] } }));
    return [before, await see()];`);
  await product.restart();
  await org.approve(run.writes[0]);
  const seen = [
    "1.4.2026",
    "3/31/2026, 11:30:00 PM",
    "March",
    "99,999,999,999,999.99",
    "I",
    1,
    "2026-03-31T10:00:00.000Z",
    "https://shop.test/a%20b?c=%C3%A4",
    "a9993e364706816aba3e25717850c26c9cd0d89d",
  ];
  expect((await org.succeeded(run)).output).toEqual([seen, seen]);
});
