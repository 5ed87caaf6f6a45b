import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { createBudget } from "../../platform/budget.ts";
import { parseJson } from "../../platform/json.ts";
import { defaultLimits } from "../../platform/limits.ts";
import { createPool } from "../pool.ts";
import { openSandbox } from "../sandbox.ts";

const pool = createPool({ limits: defaultLimits, globals: ["api"] }, createBudget(2 ** 28));
afterAll(() => pool.close());

/** Starts a run, or resumes one. `api.echo` answers with its input, and `api.wait` only once the run is resumed. */
async function start(source, input = {}, saved = undefined) {
  const idle = Promise.withResolvers();
  const sandbox = openSandbox(pool, "org", "clerk", { saved, onIdle: saved ? undefined : idle.resolve });
  const answer = async (name, given, site) =>
    name === "api.wait" && !saved ? new Promise(() => setImmediate(sandbox.park, site)) : given;
  const result = sandbox.evaluate({ form: "body", source }, input, answer, { id: "start" });
  const output = await (source.includes("api.wait") && !saved ? Promise.race([idle.promise, result]) : result).catch(
    ({ code, message }) => `${code}: ${message}`,
  );
  const journal = JSON.parse(JSON.stringify(sandbox.save()));
  sandbox.close();
  return { output, journal };
}
const run = async (source, input) => (await start(source, input)).output;
const resume = async (journal) => (await start("", {}, [journal])).output;

const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 20260331, numRuns });
const oneOf = (text) => fc.constantFrom(...text.split("|"));
const someOf = (options) =>
  fc
    .subarray(Object.keys(options), { maxLength: Math.min(4, Object.keys(options).length) })
    .chain((keys) => fc.record(Object.fromEntries(keys.map((key) => [key, options[key]]))));
const joined = (...parts) => fc.tuple(...parts.map(oneOf)).map((pieces) => pieces.join(""));

/** Calls the function on each case, in the sandbox and in a Node that is set to en-US and UTC. */
async function expectAsInNode(callback, cases) {
  const source = `const found = [];
    for (const each of input) try { found.push([each, await (${callback})(each)]) } catch ({ name }) { found.push([each, name]) }
    return JSON.stringify(found);`;
  const input = JSON.stringify(await cases);
  const inNode = execFileSync(process.execPath, ["-"], {
    input: `(async (input) => { ${source} })(${input}).then((json) => process.stdout.write(json))`,
    env: { TZ: "UTC", LC_ALL: "en_US.UTF-8" },
  });
  const expected = JSON.parse(inNode);
  expect(expected.filter(([, result]) => !/^\w+Error$/.test(result)).length).toBeGreaterThan(expected.length / 3);
  expect(JSON.parse(await run(source, JSON.parse(input)))).toEqual(expected);
}

const locale = fc.constantFrom(
  [],
  "en-GB",
  "de-DE",
  "de-CH",
  "fr",
  "sv-SE",
  "tr",
  "ja-JP",
  "ar-EG",
  "en-IN",
  ["xx", "es"],
  "de-u-co-phonebk",
  "de_DE",
);
const word = fc.string({ unit: fc.constantFrom(..."aAäÄoöØzZßsiİı 12-é"), maxLength: 4 });

describe("the library gives what Node gives", () => {
  test("for dates", async () => {
    const options = someOf({
      timeZone: oneOf("Europe/Berlin|America/St_Johns|Asia/Kolkata|+05:30|Mars/Base"),
      dateStyle: oneOf("full|short"),
      timeStyle: oneOf("long|short"),
      weekday: oneOf("long"),
      era: oneOf("short"),
      year: oneOf("2-digit|numeric"),
      month: oneOf("long|2-digit"),
      day: oneOf("numeric"),
      hour: oneOf("2-digit|numeric"),
      minute: oneOf("2-digit"),
      timeZoneName: oneOf("short|longOffset"),
      hour12: fc.boolean(),
      calendar: oneOf("japanese"),
    });
    const time = fc.integer({ min: -2e9, max: 2e9 }).map((seconds) => seconds * 1000);
    const method = oneOf(
      "toLocaleString|toLocaleDateString|toLocaleTimeString|format|formatToParts|formatRange|resolvedOptions",
    );
    await expectAsInNode(
      `([method, locale, options, time]) => method in Date.prototype ? new Date(time)[method](locale, options)
        : Intl.DateTimeFormat(locale, options)[method](new Date(time), time + 9e7)`,
      sample(fc.tuple(method, locale, options, time), 400),
    );
  });

  test("for numbers", async () => {
    const options = someOf({
      style: oneOf("currency|percent|decimal"),
      currencyDisplay: oneOf("code|name"),
      notation: oneOf("compact|scientific"),
      minimumFractionDigits: fc.nat(4),
      maximumFractionDigits: fc.nat(4),
      roundingMode: oneOf("halfEven|floor"),
      signDisplay: oneOf("always|exceptZero"),
      useGrouping: fc.boolean(),
    });
    const number = fc.oneof(
      fc.integer().map((mills) => `${mills / 1000}`),
      oneOf("-0|NaN|-Infinity|1e21|1.005|2.5"),
    );
    await expectAsInNode(
      `([locale, given, currency, text]) => {
        const [options, number] = [{ currency, ...given }, Number(text)];
        const formatter = new Intl.NumberFormat(locale, options);
        return [number.toLocaleString(locale, options), [number, text, null].map(formatter.format), formatter.formatToParts(number),
          formatter.resolvedOptions(), Number.isNaN(number) || formatter.formatRange(number, 7), (10n ** 25n + 1n).toLocaleString(locale, options),
          [number, null, new Date(0), "a"].toLocaleString(locale, options), Int32Array.of(number).toLocaleString(locale)];
      }`,
      sample(fc.tuple(locale, options, oneOf("EUR|JPY|USD"), number), 150),
    );
  });

  test("for the order and case of text", async () => {
    const options = someOf({
      numeric: fc.boolean(),
      sensitivity: oneOf("base|accent"),
      caseFirst: oneOf("upper"),
      ignorePunctuation: fc.boolean(),
    });
    await expectAsInNode(
      `([locale, options, words]) => [words.toSorted(new Intl.Collator(locale, options).compare), words.toSorted((a, b) => a.localeCompare(b)),
        words.toSorted((a, b) => b.localeCompare(a, locale, options)), words.join().toLocaleUpperCase(locale), words.join().toLocaleLowerCase(),
        words.join().normalize("NFD")]`,
      sample(fc.tuple(locale, options, fc.array(word, { minLength: 40, maxLength: 60 })), 30),
    );
  });

  test("for plurals, relative times, lists, names and durations", async () => {
    await expectAsInNode(
      `([locale, n]) => [new Intl.PluralRules(locale, { type: "ordinal" }).select(n), new Intl.ListFormat(locale).format(new Set("abc")),
        new Intl.RelativeTimeFormat(locale, { numeric: "auto" }).format(-n, "day"), new Intl.DisplayNames(locale, { type: "region" }).of("DE"),
        new Intl.DurationFormat(locale, { hours: "long" }).format({ hours: n, minutes: 5 }), Intl.getCanonicalLocales(locale),
        Intl.Collator.supportedLocalesOf(locale), Intl.supportedValuesOf("calendar"), Intl.NumberFormat() instanceof Intl.NumberFormat]`,
      sample(fc.tuple(locale, fc.nat(4)), 20),
    );
  });

  test("for URLs and their queries", async () => {
    const address = joined(
      "https://|HTTP://|file://|foo://|foo:|foo:/./|blob:https://|//|",
      "||me@|me:p@ss@|:p@",
      "shop.test|Bücher.test:443|[::1]:8080|0x7f.1|",
      "|/|/a/../b c|/@x:y|//x|/ä%zz",
      "|?|??|?a=1&b=x+y&a=%E4|?q='ü'&&=",
      "|#|#top?x|##",
    );
    const change = fc.tuple(
      oneOf("protocol|username|password|host|hostname|port|pathname|search|hash|href"),
      oneOf("|80|ftp|a b|?a=2|http://b.test/?z"),
    );
    const edit = fc.tuple(oneOf("append|set|delete|has|get|getAll|sort"), oneOf("a|b|ü &"), oneOf("1|x y~*!|€=/"));
    await expectAsInNode(
      `([text, base, [field, value], [method, ...pair]]) => {
        const url = new URL(text, base ?? undefined);
        const params = url.searchParams;
        const show = () => [url, url.origin, url.protocol, url.username, url.password, url.host, url.hostname, url.port, url.pathname,
          url.search, url.hash, [...params], [...params.keys()], params.size, String(params)].map((each) => JSON.stringify(each));
        return [show(), params[method](...pair), show(), (url[field] = value), show(), URL.canParse(text), URL.parse(text),
          [params, [pair], { n: 1, [pair[0]]: [1, 2] }, text].map((init) => String(new URLSearchParams(init)))];
      }`,
      sample(fc.tuple(address, fc.constantFrom(null, "https://base.test/a/b"), change, edit), 300),
    );
  });

  test("for encodings and digests", async () => {
    const text = fc.string({ unit: fc.constantFrom(..."aä€😀\0\ufeff", "\ud800") });
    const bytes = fc.array(fc.constantFrom(0, 0x41, 0x80, 0xa4, 0xc3, 0xef, 0xbb, 0xbf, 0xff, 0xfe));
    await expectAsInNode(
      `async ([text, bytes, label, options, digest]) => {
        const [encoded, decoder] = [new TextEncoder().encode(text), new TextDecoder(label, options)];
        return [[...encoded], new TextDecoder().decode(encoded.buffer), decoder.encoding, decoder.decode(Uint8Array.from(bytes).subarray(1)),
          [...new Uint8Array(await crypto.subtle.digest(digest, encoded))], atob(btoa(String.fromCharCode(...bytes)))];
      }`,
      sample(
        fc.tuple(
          text,
          bytes,
          oneOf("utf-8|UTF8|latin1|iso-8859-15|utf-16le|shift_jis|utf-7"),
          someOf({ fatal: fc.boolean(), ignoreBOM: fc.boolean() }),
          fc.constantFrom("SHA-1", "sha-256", { name: "SHA-384" }, "SHA-512", "MD5"),
        ),
        150,
      ),
    );
  });

  test("for a date that is read from text", async () => {
    const text = joined(
      "2026-03-31|2026-3-1|0000-00-00|2026-03-00|2026-02-30|01.04.2026|03/31/2026|March 31, 2026|Tue, 31 Mar 2026|12-31-2026|Q1 2026|2026",
      "|T10:00|t10:00:00| 10:00| 10:00:00.123456| 1:05 PM",
      "|||Z| UTC| GMT+2|+02:00| -0500| PST| (Berlin)",
    );
    await expectAsInNode("(text) => [Date.parse(text), new Date(text)]", sample(text, 500));
  });

  test("for a clone", async () => {
    await expectAsInNode(
      `(source) => {
        const value = eval(source);
        const [copy, again] = structuredClone([value, value]);
        const inner = copy instanceof Map || copy instanceof Set || ArrayBuffer.isView(copy) ? [...copy] : Object.entries(copy);
        return [copy !== value, copy === again, copy.constructor.name, String(copy), copy.cause, inner.map((each) => [each].flat().map((item) => item === copy || String(item)))];
      }`,
      [
        "new Map([[1n, new Set([NaN])]])",
        "new Set([undefined])",
        "/a/gi",
        "[1, , -0]",
        "Uint16Array.of(1, 2).subarray(1)",
        "new RangeError('a', { cause: 1 })",
        "(() => { const a = {}; return a.self = a })()",
        "new (class A { b = 1 })()",
        "JSON.parse('{\"__proto__\":1}')",
        "Object(1)",
        "({ f() {} })",
        "new WeakMap()",
        "new URL('a:b')",
      ],
    );
    expect(await run("return structuredClone({ at: new Date(5) }).at.getTime()")).toBe(5);
  });
});

test("Date is still one class that code can extend, and keeps reading the zones that QuickJS reads well", async () => {
  const code = `class Day extends Date {}
    return [new Day("March 1, 2026") instanceof Day, new Date().constructor === Date, new Date(0) instanceof Date,
      new Date("2026-03-31T10:00:00+02"), new Date("31 Mar 2026 10:00 CEST"), new Date(NaN).toLocaleDateString()]`;
  expect(await run(code)).toEqual([
    true,
    true,
    true,
    "2026-03-31T08:00:00.000Z",
    "2026-03-31T08:00:00.000Z",
    "Invalid Date",
  ]);
});

test.each([
  ['new Date().toLocaleString("de", { timezone: "Europe/Berlin" })', "Did you mean timeZone?"],
  ['new Date().toLocaleString({ timeZone: "Europe/Berlin" })', "come before the options"],
  ['new Date().toLocaleString("de", "Europe/Berlin")', "options must be an object"],
  ['new Date().toLocaleString("de", { calendar: "mayan" })', "calendar mayan is not supported"],
  ['(1).toLocaleString("xx")', "locale xx is not supported"],
  ['(1).toLocaleString("de", { maximumFractionDigits: NaN })', "out of range"],
  ['"a".localeCompare("b", "en", { collation: "phonebk" })', "collation phonebk is not supported"],
  ['"a".toLocaleUpperCase("xx")', "locale xx is not supported"],
  ["new Intl.Segmenter()", "Split the text"],
  ['new TextEncoder("latin1")', "only UTF-8"],
  ["new TextDecoder().decode(new Uint8Array(1), { stream: true })", "Join the bytes"],
  ['await crypto.subtle.digest("MD5", new Uint8Array(1))', "Use SHA-1, SHA-256"],
  ['await crypto.subtle.digest("SHA-256", "text")', "new TextEncoder().encode(text)"],
  ['await api.echo({ hash: await crypto.subtle.digest("SHA-1", new Uint8Array(1)) })', "toHex()"],
  ['await crypto.subtle.importKey("raw")', "only digest"],
  ["crypto.getRandomValues(new Float32Array(1))", "typed array of integers"],
  ["structuredClone({ invoice: api.echo() })", "Await it first"],
  ['"a".repeat(1e5).localeCompare("b")', "may have 32768 characters"],
  ['new URL("https://" + "ä".repeat(1e6))', "may have 32768 characters"],
  ['new Intl.NumberFormat().format("1e-400000000")', "at most three digits"],
  ['fetch("/")', "call operations instead"],
  ['require("crypto")', "call operations instead"],
  ["setTimeout(() => {})", "await writes.outcome(write)"],
  ["process.env.KEY", "Read values from input"],
  ['Buffer.from("a")', "Uint8Array.fromBase64(text)"],
  ['btoa("119 €")', "new TextEncoder().encode(text).toBase64()"],
  ["Temporal.Now", "Use Date"],
  ['const results = await results.get("1")', "own variable results hides the global"],
  ["const files = [1]; await files.text(files[0])", "own variable files hides the global"],
  ["await (({ files }) => files.create({}))({})", "own variable files hides the global"],
])("%s fails, and says what to do", async (code, advice) => {
  const error = await run(`\n${code}`);
  expect(error).toMatch(/^code_failed: Line 2: /);
  expect(error).toContain(advice);
});

test("code may test for a missing global, and give its variables the names of those that exist", async () => {
  const code = `const files = await api.echo([1]), results = [2], URL = 3;
    globalThis.TextEncoder = 4;
    return [files, results, URL, TextEncoder, typeof fetch, typeof Buffer, typeof process, typeof Temporal, typeof Intl]`;
  expect(await run(code)).toEqual([[1], [2], 3, 4, "undefined", "undefined", "undefined", "undefined", "object"]);
  expect(await run("const files = []; files.sum()")).not.toContain("hides");
  expect(await run('return [typeof TextEncoder, await api.echo(new URLSearchParams({ a: "b c" }))]')).toEqual([
    "function",
    "a=b+c",
  ]);
});

describe("a long decimal", () => {
  // The first two have the same nearest double, which prints as the second.
  const amounts = parseJson("[99999999999999.99, 99999999999999.98, -1234567890123456.785]", 2);
  const digits = ["99999999999999.99", "99999999999999.98", "-1234567890123456.785"];

  test("is formatted with its own digits", async () => {
    const code = `return input.map((amount) => [amount.toLocaleString("de-DE", { style: "currency", currency: "EUR" }),
      new Intl.NumberFormat("en", { useGrouping: false }).format(String(amount)), amount.toFixed(2)])`;
    expect(await run(code, amounts)).toEqual([
      ["99.999.999.999.999,99\u00a0€", digits[0], digits[0]],
      ["99.999.999.999.999,98\u00a0€", digits[1], digits[1]],
      ["-1.234.567.890.123.456,79\u00a0€", digits[2], "-1234567890123456.79"],
    ]);
  });

  test("keeps its digits when it is escaped or encoded", async () => {
    const code = `return input.map((amount) => "Pay " + amount).map((text) => [encodeURIComponent(text), new URL("https://a.test/" + text).pathname,
      String(new URLSearchParams({ text })), btoa(text), new TextEncoder().encode(text).toBase64(), atob(btoa(text))])`;
    const expected = digits.map((each) => [
      `Pay%20${each}`,
      `/Pay%20${each}`,
      `text=Pay+${each}`,
      btoa(`Pay ${each}`),
      btoa(`Pay ${each}`),
      `Pay ${each}`,
    ]);
    expect(await run(code, amounts)).toEqual(expected);
  });

  test("that came before a wait, or is a literal, is formatted with its digits", async () => {
    const code = `const [amount] = await api.echo(input); await api.wait();
      return [amount, 88888888888888.885].map((each) => each.toLocaleString())`;
    expect(await resume((await start(code, amounts)).journal)).toEqual([
      "99,999,999,999,999.99",
      "88,888,888,888,888.885",
    ]);
  });
});

describe("a replay", () => {
  const NAMES = 'Array.from({ length: input.count }, (_, n) => "äÖz"[n % 3] + ((n * 7919) % 50021).toString(36))';

  test("gets the texts that the run got, even from a Node that would now give others", async () => {
    const code =
      'const before = (1.5).toLocaleString("de"); await api.wait(); return [before, (2.5).toLocaleString("de")]';
    const { journal } = await start(code);
    expect(await resume(JSON.parse(JSON.stringify(journal).replace("1,5", "1'5")))).toEqual(["1'5", "2,5"]);
  });

  test("that orders strings differently is stopped, though no call shows the order", async () => {
    const { journal } = await start('const order = "ä".localeCompare("z", "de"); await api.wait(); return order');
    expect(await resume(journal)).toBe(-1);
    expect(await resume(JSON.parse(JSON.stringify(journal).replace('\\"de', '\\"sv')))).toContain(
      "did not do the same",
    );
  });

  test("gets the same random bytes, which another run does not", async () => {
    const code = "const bytes = crypto.getRandomValues(new Uint8Array(16)).toHex(); await api.wait(); return bytes";
    const [first, second] = [(await start(code)).journal, (await start(code)).journal];
    expect(await resume(first)).toBe(await resume(first));
    expect(await resume(first)).not.toBe(await resume(second));
  });

  test("needs no journal of the comparisons that sorted 50,000 strings", async () => {
    const code = `const names = ${NAMES}.sort((a, b) => a.localeCompare(b, "de")); return names.slice(-3)`;
    const { output, journal } = await start(code, { count: 50_000 });
    expect(JSON.stringify(journal).length).toBeLessThan(1000);
    const names = new Function("input", `return ${NAMES}`)({ count: 50_000 });
    expect(output).toEqual(names.sort(new Intl.Collator("de").compare).slice(-3));
  });

  // These two journals were recorded once. If one fails, a run that waits during an upgrade could not be resumed.
  const stored = (source, step, rest) => ({
    seed: "stored",
    cpuMs: 0,
    logs: [],
    standIns: { doubles: [], plain: [], inText: [], integers: [], quotedIntegers: [] },
    steps: [
      {
        input: { type: "start", frame: 1, site: "start", program: { form: "body", source }, json: "{}", ...rest },
        clock: [],
        ...step,
      },
    ],
  });

  test("of a program that started without the library goes on without it", async () => {
    const source = `const see = () => [new Date(0).toLocaleDateString("de"), (1234.5).toLocaleString(), "a".localeCompare("B") > 0,
      typeof structuredClone(new Date(0)), Date.parse("0000-00-00"), typeof URL]; await api.wait(see()); return see()`;
    expect(await resume(stored(source, { checksum: 3992030544 }))).toEqual([
      "01/01/1970",
      "1234.5",
      true,
      "string",
      946684800000,
      "undefined",
    ]);
  });

  test("of a stored journal with lookups goes on", async () => {
    const source = `const seen = [new Intl.NumberFormat("de").format(1.5), new URL("HTTP://a.test?b=1").searchParams.get("b"), Date.parse("May 1, 2026"),
      [..."the quick brown fox jumps over the lazy dog"].sort((a, b) => a.localeCompare(b)).at(-1),
      new TextDecoder().decode(new TextEncoder().encode("ä"))]; await api.wait(); return seen`;
    const step = { lookups: ["[]", "=1,5", "=http://a.test/?b=1", "[1777593600000]"], checksum: 7081252 };
    expect(await resume(stored(source, step, { hasLibrary: true }))).toEqual(["1,5", "1", 1777593600000, "z", "ä"]);
  });
});

test("10,000 amounts and dates can be formatted with a new formatter for each", async () => {
  const code = `return Array.from({ length: 10000 }, (_, n) => new Intl.NumberFormat("de", { style: "currency", currency: "EUR" }).format(n)
    + new Date(n * 864e5).toLocaleDateString("de", { timeZone: "Europe/Berlin" })).at(-1)`;
  expect(await run(code)).toBe("9.999,00\u00a0€18.5.1997");
});

test.each([
  ["formatters", 'for (let n = 0; ; n++) try { new Intl.NumberFormat("de-x-" + n) } catch {}'],
  [
    "the answers that the journal keeps",
    'for (const url = "a:" + "b".repeat(30000); ; ) try { new URL(url) } catch {}',
  ],
])("%s count towards the run's memory", async (_what, code) => {
  const sandbox = openSandbox(pool, "org", "greedy");
  await expect(sandbox.evaluate({ form: "body", source: code }, {}, null, { id: "start" })).rejects.toMatchObject({
    data: { limit: "memory" },
  });
});
