// Stores an organization's policy. Each change is a new version. Earlier versions are kept, because decisions refer to
// them.
import { z } from "zod";
import { classSchema } from "../kinds/definition.ts";
import { identifier, text } from "../platform/input.ts";
import type { Db, Json } from "../platform/store/store.ts";

const MAX_DELAY_SECONDS = 24 * 3600;

export const writeClassesSchema = z
  .array(classSchema.exclude(["read"]))
  .max(10)
  .transform((classes) => [...new Set(classes)])
  .pipe(z.array(classSchema.exclude(["read"])));

export const policyRulesSchema = z.strictObject({
  name: text(100).trim().min(1),
  classes: writeClassesSchema.describe("Writes of these classes run without a person. Money never does."),
  delaySeconds: z.number().min(0).max(MAX_DELAY_SECONDS).default(0).describe("Time for a person to revoke it"),
  holders: z.array(identifier).min(1).max(1000).nullable().default(null).describe("If set, only these agents"),
  dailyCount: z.int().min(1).max(1_000_000).nullable().default(null).describe("The most writes in any 24 hours"),
});
export type PolicyRules = z.infer<typeof policyRulesSchema>;

export interface Policy extends PolicyRules {
  version: number;
  setBy: string;
  setAt: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    /** `terms` is null in a version that removed the policy. */
    policies: Omit<Policy, keyof PolicyRules> & { orgId: string; terms: Json<PolicyRules | null> };
  }
}

const newest = (db: Db, orgId: string) =>
  db
    .selectFrom("policies")
    .select(["version", "setBy", "setAt", "terms"])
    .where("orgId", "=", orgId)
    .orderBy("version", "desc")
    .limit(1)
    .executeTakeFirst();

export async function currentPolicy(db: Db, orgId: string): Promise<Policy | null> {
  const row = await newest(db, orgId);
  return row?.terms ? { ...row.terms, version: row.version, setBy: row.setBy, setAt: row.setAt } : null;
}

/** Stores a new version of the policy, and returns its number. Null terms remove the policy. */
export async function setPolicy(tx: Db, orgId: string, terms: PolicyRules | null, setBy: string): Promise<number> {
  const version = ((await newest(tx, orgId))?.version ?? 0) + 1;
  await tx
    .insertInto("policies")
    .values({ orgId, version, terms: terms && JSON.stringify(terms), setBy, setAt: Date.now() })
    .execute();
  return version;
}
