// Stores which model an organization uses. The API key is encrypted, and is sent only to the address that it was
// entered for.
import { z } from "zod";
import { CountersignError } from "../errors.ts";
import type { Secrets } from "../secrets.ts";
import type { Db } from "../store/store.ts";

export const providerSchema = z.enum(["anthropic", "openai", "openai_compatible"]);

interface Row {
  orgId: string;
  provider: z.infer<typeof providerSchema>;
  address: string;
  model: string;
  sealedKey: string | null;
}

declare module "../store/store.ts" {
  interface Tables {
    models: Row;
  }
}

export type ModelSetting = Omit<Row, "sealedKey"> & { key: string | null };

const keyOwner = (orgId: string) => `model ${orgId}`;

export async function findModel(db: Db, secrets: Secrets, orgId: string): Promise<ModelSetting | undefined> {
  const row = await db.selectFrom("models").selectAll().where("orgId", "=", orgId).executeTakeFirst();
  if (!row) return undefined;
  const { sealedKey, ...setting } = row;
  return { ...setting, key: sealedKey === null ? null : secrets.open<string>(sealedKey, keyOwner(orgId)) };
}

/** Returns the organization's model setting, or throws `no_model`. */
export const noModelError = () =>
  new CountersignError(
    "no_model",
    "This organization has no model. An Admin can add one under Settings, or you can use your own assistant over MCP.",
  );

export async function getModel(db: Db, secrets: Secrets, orgId: string): Promise<ModelSetting> {
  const setting = await findModel(db, secrets, orgId);
  if (setting) return setting;
  throw noModelError();
}

export async function saveModel(tx: Db, secrets: Secrets, { key, ...setting }: ModelSetting): Promise<void> {
  const row = { ...setting, sealedKey: key === null ? null : secrets.seal(key, keyOwner(setting.orgId)) };
  await tx
    .insertInto("models")
    .values(row)
    .onConflict((conflict) => conflict.column("orgId").doUpdateSet(row))
    .execute();
}

export async function deleteModel(tx: Db, orgId: string): Promise<void> {
  await tx.deleteFrom("models").where("orgId", "=", orgId).execute();
}
