// Promises about the project itself: its lint rules bite, and its reference pages list what the code has.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { load } from "js-yaml";
import { expect, onTestFinished, test } from "vitest";
import { routes } from "../src/builder/routes.ts";
import { TIMEOUT_SECONDS as IMAGE_SECONDS } from "../src/kinds/builtins/images/limits.ts";
import { statusByCode } from "../src/platform/errors.ts";
import { defaultLimits } from "../src/platform/limits.ts";
import { countersign, run } from "./support/processes.ts";
import { scratchFolder } from "./support/programs.ts";

function projectWith(files) {
  const folder = scratchFolder("lint");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, source] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), source);
  }
  return folder;
}

test("lint refuses outbound HTTP outside the egress folder", async () => {
  const refused = {
    "src/gate/undici.ts": 'export { request } from "undici";',
    "src/http/client.ts": 'export { request } from "node:http";',
    "src/kinds/fetch.ts": "export const get = (url: string) => fetch(url);",
  };
  const folder = projectWith({ ...refused, "src/platform/egress/out.ts": 'export { request } from "undici";' });
  cpSync("biome.json", join(folder, "biome.json"));
  const { stdout } = await run("biome", ["lint", "--vcs-enabled=false", "--reporter=github"], { cwd: folder });
  const named = [...stdout.matchAll(/noRestricted\w+,file=([^,]+)/g)].map(([, path]) => path.replace(`${folder}/`, ""));
  expect(named.toSorted()).toEqual(Object.keys(refused).toSorted());
});

test("lint refuses an import that points up or passes a folder's index, a cycle through types, and an unexplained folder", async () => {
  const refused = {
    "src/platform/store/up.ts": 'export * from "../../gate/call.ts";',
    "src/kinds/api/description/up.ts": 'export * from "../../../catalog/grants.ts";',
    "src/gate/up.ts": 'export * from "../actions/change.ts";',
    "src/gate/type-up.ts": 'import type { Change } from "../actions/change.ts";',
    "src/gate/lazy-up.ts": 'export const load = () => import("../actions/change.ts");',
    "src/gate/past-index.ts": 'export * from "../writes/hold.ts";',
    "src/gate/a.ts": 'import type { B } from "./b.ts";',
    "console/ui/server.ts": 'export * from "../../src/gate/call.ts";',
  };
  const explained = ["platform/store", "kinds/api/description", "gate", "writes", "unlisted"];
  const folder = projectWith({
    ...refused,
    ...Object.fromEntries(explained.map((name) => [`src/${name}/README.md`, ""])),
    "src/gate/b.ts": 'import type { A } from "./a.ts";',
    "src/gate/down.ts": 'export * from "../catalog/grants.ts"; export * from "../writes/index.ts";',
    "src/writes/index.ts": "",
    "src/unlisted/file.ts": "",
    "src/log/unexplained.ts": "",
  });
  const { code, stderr } = await run(process.execPath, [resolve("bin/check-imports.js")], { cwd: folder });
  expect(code).toBe(1);
  expect(stderr.match(/^\S+/gm).toSorted()).toEqual([...Object.keys(refused), "src/log", "src/unlisted"].toSorted());
});

const missingFrom = (page, names) => names.filter((name) => !readFileSync(`docs/${page}`, "utf8").includes(name));

test("the docs name every route, error code and flag", async () => {
  const paths = Object.values(routes).flatMap((group) =>
    Object.values(group).map((action) => action["~orpc"].route.path),
  );
  expect(
    missingFrom(
      "reference/api.md",
      paths.map((path) => `/${path.split("/").at(-1)}`),
    ),
  ).toEqual([]);
  expect(
    missingFrom(
      "reference/api.md",
      Object.keys(statusByCode).map((code) => `\`${code}\``),
    ),
  ).toEqual([]);
  const flags = (await countersign(["serve", "--help"])).stdout.match(/--(?!help)[a-z-]+/g);
  expect(missingFrom("reference/commands.md", flags)).toEqual([]);
});

test("compose.yaml passes on every variable in .env, and lets the slowest write end before a kill", () => {
  const { env_file: files, stop_grace_period: grace } = load(readFileSync("compose.yaml", "utf8")).services.countersign;
  expect(files).toMatchObject([{ path: ".env" }]);
  const { upstreamSeconds: guardSeconds, leaseGraceSeconds } = defaultLimits;
  expect(Number(/^(\d+)s$/.exec(grace)[1])).toBeGreaterThan(guardSeconds + IMAGE_SECONDS + leaseGraceSeconds);
});
