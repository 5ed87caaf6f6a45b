import { expect, test } from "vitest";
import { lineageOfFunction } from "./of-function.ts";
import { createTracer } from "./trace.ts";

const keyOf = (reference) => ({ key: reference });
const lineageOf = (body) => lineageOfFunction(`export default async function () { ${body} }`, keyOf);

const DIGEST = 'await crypto.subtle.digest("SHA-256", new TextEncoder().encode(inv.id))';

test.each([
  ["return files.text(inv.scan)", "scan"],
  ["return (await files.base64(inv.scan)).length", "scan"],
  ['return files.create({ name: inv.id, contentType: "text/plain", text: inv.note })', "id note"],
  ["return (await results.get(inv.resultId)).items.map((item) => item.id)", "resultId"],
  ["return new URL(inv.link).hostname", "link"],
  ["return URL.canParse(inv.link) ? URL.parse(inv.link).searchParams.get(inv.key) : null", "key link"],
  ['const url = new URL("https://a.test"); url.searchParams.set("q", inv.id); return url.href', "id"],
  ['const url = new URL("https://a.test"); url.pathname = inv.path; return url.toString()', "path"],
  ["return Object.fromEntries(new URLSearchParams({ q: inv.id }))", "id"],
  ["return new TextDecoder().decode(Uint8Array.from(atob(inv.data), (each) => each.charCodeAt(0)))", "data"],
  [`return Array.from(new Uint8Array(${DIGEST}), (byte) => byte.toString(16).padStart(2, "0")).join("")`, "id"],
  [`return btoa(String.fromCharCode(...new Uint8Array(${DIGEST})))`, "id"],
  [`return new DataView(${DIGEST}).getUint32(0)`, "id"],
  [
    'return new Intl.NumberFormat("de", { style: "currency", currency: inv.currency }).format(inv.total)',
    "currency total",
  ],
  ['return inv.lines.map((line) => line.net).map(new Intl.NumberFormat("de").format)', "lines[].net"],
  ['return inv.lines.map((line) => line.sku).sort(new Intl.Collator("de").compare)', "lines[].sku"],
  ['return Intl.DateTimeFormat("de").formatToParts(new Date(inv.due)).map(({ value }) => value)', "due"],
  ['return new Date(inv.due).toLocaleDateString("de", { timeZone: inv.zone })', "due zone"],
  ['return inv.total.toLocaleString("de") + inv.name.toLocaleUpperCase("tr")', "name total"],
])(
  "the sandbox's globals give no warning, and a function's output is built from what they are given: %s",
  (body, fields) => {
    const inner = lineageOf(`const inv = await api.finance.get({}); ${body}`);
    const paths = (reads) =>
      reads.filter(({ mayBeSize }) => !mayBeSize).map(({ path, certain }) => (certain ? path : `${path}?`));
    const ofCaller = createTracer(() => inner)(lineageOf("return functions.inner({})"));
    expect(inner.unfollowed).toEqual([]);
    expect(paths(ofCaller).sort().join(" ")).toBe(fields);
  },
);
