// The command line. Each time includes the start of its process.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { countersign } from "../../test/support/processes.ts";
import { functionOf } from "./organization.ts";
import { some } from "./systems.ts";

const inData = ({ env }, name) => join(env.COUNTERSIGN_DATA, name);

async function command(org, args, text, env = {}) {
  const client = { COUNTERSIGN_URL: org.product.url, COUNTERSIGN_TOKEN: org.adminToken };
  const { code, stdout, stderr } = await countersign(args, { env: { ...org.env, ...client, ...env } });
  assert.ok(code === 0 && stdout.includes(text), `${args.join(" ")}: ${stderr}${stdout.slice(-500)}`);
}

const keyOf = (org) => org.env.COUNTERSIGN_SECRET_KEY ?? readFileSync(inData(org, "secret.key"), "utf8").trim();

const backup = (org, round) => inData(org, `${round}.backup.gz`);

/** Writes the files of a new organization: an API with reads to prove, and functions to save and test. JSON is valid YAML. */
function writeConfiguration({ times, systems }, folder) {
  function write(name, content) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  const operations = some(20 * times, (n) => ({
    name: `get${20 * times + n}`,
    state: "enabled",
    proofInput: { id: "1" },
  }));
  write("organization.yaml", {});
  write("connections/erp.yaml", { kind: "api", address: systems.url, discover: true, operations });
  for (let n = 0; n < 15 * times; n++) {
    const { source, tests } = functionOf(2, 20 * times + n);
    write(`functions/check${n}.ts`, source);
    write(`functions/check${n}.yaml`, { tests });
  }
}

export const commands = {
  "--help": (org) => command(org, ["--help"], "Usage"),
  call: (org) => command(org, ["call", "erp.get0", '{"id":"1"}'], "field1", { COUNTERSIGN_TOKEN: org.agentToken }),
  inspect: (org) => command(org, ["inspect", `${org.systems.url}/openapi.json`], "put99"),
  export: (org) => command(org, ["export", inData(org, "exported")], "Wrote"),
  apply: (org) => command(org, ["apply", inData(org, "exported")], ""),
  "apply, to an empty organization": {
    async first(org, round) {
      writeConfiguration(org, inData(org, "first"));
      const { name } = await org.product.admin.post("/orgs", { name: `empty${round}` });
      return org.product.admin.post("/tokens", { scope: "admin", org: name });
    },
    run: (org, _round, { token }) =>
      command(org, ["apply", inData(org, "first")], "Make functions.check14 live", { COUNTERSIGN_TOKEN: token }),
  },
  "log verify": (org) => command(org, ["log", "verify"], "bench: intact"),
  backup: (org, round) => command(org, ["backup", backup(org, round)], ""),
  restore: {
    first: async (org, round) => ({
      ...(await org.newStore())?.env,
      COUNTERSIGN_DATA: inData(org, `restored${round}`),
      COUNTERSIGN_SECRET_KEY: keyOf(org),
    }),
    async run(org, _round, env) {
      await command(org, ["restore", backup(org, 0)], "", env);
      org.restored = env;
    },
  },
  async "key rotate"(org) {
    const next = randomBytes(32).toString("base64");
    await command(org, ["key", "rotate"], "", { ...org.restored, COUNTERSIGN_NEW_SECRET_KEY: next });
    org.restored.COUNTERSIGN_SECRET_KEY = next;
  },
  move: {
    first: (org) => org.newDatabase(),
    run: (org, _round, { url }) => command(org, ["move", "--database-url", url], "", org.restored),
  },
};
