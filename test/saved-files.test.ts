// The command line reads files as Windows saves them, and refuses bytes that it would misread.
import { globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { warmProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";

const product = warmProduct("sqlite");

const WORDS = "Größe 𝄞 €";
const littleEndian = (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");
const ENCODERS = [
  ["UTF-16LE", littleEndian],
  ["UTF-16BE", (text) => littleEndian(text).swap16()],
];

async function commandLine(scope) {
  const org = await working(product);
  const folder = scratchFolder("saved");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const env = { COUNTERSIGN_TOKEN: (scope ? await org.token(scope) : org.agent).token };
  const cli = (args, input) => countersign([...args, "--url", product.url, "--org", org.name], { env, input });
  function save(name, bytes) {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  }
  return { org, folder, cli, save };
}

test.each(ENCODERS)("apply reads every kind of file in %s", async (_name, encode) => {
  const { org, folder, cli, save } = await commandLine("admin");
  await org.admin.ok("PATCH", org.base, { agentsMd: `# ${WORDS}\n` });
  const tests = [{ expected: WORDS }];
  await org.publish("functions/say", {
    source: `export default async function () {\n  return "${WORDS}";\n}\n`,
    tests,
  });
  await org.publish("scripts/say", { stages: [{ name: "say", call: "functions.say" }], tests });
  await cli(["export", folder]);
  const unchanged = await cli(["apply", folder]);
  const files = globSync("**/*.*", { cwd: folder });
  expect(files).toEqual(expect.arrayContaining(["AGENTS.md", "functions/say.ts", "connections/finance.yaml"]));
  for (const file of files) save(file, encode(readFileSync(join(folder, file), "utf8")));
  expect(await cli(["apply", folder])).toEqual({ ...unchanged, code: 0 });

  save("agents/wide.yaml", encode(`instructions: ${WORDS}\n`));
  await cli(["apply", folder]);
  expect((await org.admin.get(`${org.base}/agents/wide`)).instructions).toBe(WORDS);
});

test.each(ENCODERS)("code and input are read in %s, from a file or standard input", async (_name, encode) => {
  const { cli, save } = await commandLine();
  const [code, input] = [encode(`return "${WORDS}" + input.more;\n`), encode(JSON.stringify({ more: WORDS }))];
  const results = [
    await cli(["run", save("code.js", code), "--input", "-"], input),
    await cli(["run", "-", "--input", `@${save("input.json", input)}`], code),
  ];
  for (const { stdout } of results) expect(JSON.parse(stdout).output).toBe(WORDS + WORDS);
});

test.each([
  ["Windows-1252", Buffer.from('{"body":{"amount":1,"memo":"Größe"}}', "latin1")],
  ["UTF-16 without its mark", Buffer.from('{"body":{"amount":1}}', "utf16le")],
  ["UTF-16 that is cut short", littleEndian('{"body":{"amount":1}} ').subarray(0, -1)],
  ["UTF-16 with half a character", littleEndian('{"body":{"amount":1,"memo":"\uD834"}}')],
])("%s is refused, and no write is held", async (_name, bytes) => {
  const { org, cli, save } = await commandLine();
  for (const input of ["-", `@${save("input.json", bytes)}`]) {
    const { code, stderr } = await cli(["call", "finance.pay", input], bytes);
    expect([code, stderr]).toEqual([1, expect.stringContaining("Save it as UTF-8")]);
  }
  expect((await org.admin.get(`${org.base}/writes?status=pending`)).items).toEqual([]);
});

test("a file that was pasted with its code fence or a no-break space is refused with that cause", async () => {
  const { folder, cli, save } = await commandLine("admin");
  save("organization.yaml", "```yaml\npublic: false\n```\n");
  save("policy.yaml", "classes: [low]\nname:\u00a0Small\n");
  const { code, stderr } = await cli(["apply", folder]);
  expect(code).toBe(1);
  expect(stderr).toContain("organization.yaml:1: this is a Markdown code fence");
  expect(stderr).toContain("policy.yaml:2: this line has a no-break space");
});
