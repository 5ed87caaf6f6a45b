// The command line. Each time includes the start of its process.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { countersign } from "../../test/support/processes.ts";

const inData = ({ env }, name) => join(env.COUNTERSIGN_DATA, name);

async function command(org, args, text, env = {}) {
  const client = { COUNTERSIGN_URL: org.product.url, COUNTERSIGN_TOKEN: org.adminToken };
  const { code, stdout, stderr } = await countersign(args, { env: { ...org.env, ...client, ...env } });
  assert.ok(code === 0 && stdout.includes(text), `${args.join(" ")}: ${stderr}${stdout.slice(-500)}`);
}

const keyOf = (org) => org.env.COUNTERSIGN_SECRET_KEY ?? readFileSync(inData(org, "secret.key"), "utf8").trim();

const backup = (org, round) => inData(org, `${round}.backup.gz`);

export const commands = {
  "--help": (org) => command(org, ["--help"], "Usage"),
  call: (org) => command(org, ["call", "erp.get0", '{"id":"1"}'], "field1", { COUNTERSIGN_TOKEN: org.agentToken }),
  inspect: (org) => command(org, ["inspect", `${org.systems.url}/openapi.json`], "put99"),
  export: (org) => command(org, ["export", inData(org, "exported")], "Wrote"),
  apply: (org) => command(org, ["apply", inData(org, "exported")], ""),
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
};
