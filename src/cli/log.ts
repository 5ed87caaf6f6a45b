import type { Command } from "commander";
import type { verifyLog } from "../log/verify.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Store, StoreLocation } from "../platform/store/store.ts";
import { option, withStoreOptions } from "./options.ts";

interface VerifyOptions extends StoreLocation {
  org?: string;
  anchor?: string;
}

function formatResult(org: string, result: Awaited<ReturnType<typeof verifyLog>>): string[] {
  const { intact, findings, findingCount, checked, unsealed, sealedLate, pruned, sealedSince, anchor } = result;
  const details = [
    ...findings.map(({ message }) => message),
    findingCount > findings.length && `And ${findingCount - findings.length} more.`,
    `Checked: ${checked}. Not sealed yet: ${unsealed}. Removed by retention: ${pruned}.`,
    sealedLate > 0 && `Sealed over an hour late: ${sealedLate}. Unless the server was down then, find out why.`,
    sealedSince !== null && `Sealed since: ${new Date(sealedSince).toISOString()}`,
    intact && anchor && `Anchor: ${anchor}`,
  ];
  const verdict = intact ? (anchor ? "intact" : "nothing is sealed yet") : "NOT INTACT";
  return [`${org}: ${verdict}`, ...details.filter(Boolean).map((line) => `  ${line}`)];
}

async function verifyStore(store: Store, options: VerifyOptions): Promise<void> {
  const { loadSecrets } = await import("../platform/secrets.ts");
  const { anchorSchema, verifyLog } = await import("../log/verify.ts");
  const { org, anchor } = options;
  if (anchor !== undefined && (org === undefined || !anchorSchema.safeParse(anchor).success))
    throw new CountersignError("invalid_input", "Give --anchor as an earlier check printed it, with its --org.");
  const organizations = await store.db
    .selectFrom("organizations")
    .select(["id", "name"])
    .where((row) => row.and({ name: org }))
    .orderBy("name")
    .execute();
  if (organizations.length === 0) {
    const missing = org === undefined ? "no organization" : `no organization named ${org}`;
    throw new CountersignError("not_found", `This store has ${missing}. Check --org, and --data or --database-url.`);
  }
  const secrets = await loadSecrets(store, options, process.env.COUNTERSIGN_SECRET_KEY || undefined);
  for (const { id, name } of organizations) {
    const result = await verifyLog(store.db, secrets, id, anchor);
    console.log(formatResult(name, result).join("\n"));
    if (!result.intact) process.exitCode = 2;
  }
}

export function addLogCommands(program: Command): void {
  withStoreOptions(program.command("log").description("check the run log").command("verify"))
    .description("find entries that were altered, removed or inserted; exits with 2 if there are any")
    .addOption(option("--org <name>", "only this organization"))
    .addOption(
      option("--anchor <anchor>", "an anchor from an earlier check, to also detect a log that was rolled back"),
    )
    .action(async (options: VerifyOptions) => {
      const { withUsedStore } = await import("../upkeep/stores.ts");
      await withUsedStore(options, (store) => verifyStore(store, options));
    });
}
