// Opens copies of what make-writes.ts kept.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { newStore } from "../support/product.ts";
import { FOR_EVER } from "./views.ts";

export const keptFile = (name) => join(import.meta.dirname, "0.1.0/writes", name);

const unpacked = (name) => gunzipSync(readFileSync(keptFile(name)));

/** What the release showed of the store on this engine. With `address`, as if its systems had been there. */
export function shownBy(engine, address) {
  const text = String(unpacked(`${engine}.json.gz`));
  const shown = JSON.parse(text);
  return address ? JSON.parse(text.replaceAll(shown.address, address)) : shown;
}

/** An empty store, whose variables name the key of the kept store on the engine `madeOn`. */
export async function storeWithKeyOf(madeOn, engine = madeOn) {
  const store = await newStore(engine);
  onTestFinished(store.remove);
  return { ...store, env: { ...store.env, ...FOR_EVER, COUNTERSIGN_SECRET_KEY: shownBy(madeOn).key } };
}

/**
 * A copy of the kept store. Its systems' port has long been closed, so `address` takes its place, except in the
 * connection `payroll`, which stays just as it was and must not be called. The policy's delay has run out.
 */
export async function releasedStore(engine, address) {
  const store = await storeWithKeyOf(engine);
  if (engine === "sqlite") writeFileSync(join(store.data, "countersign.db"), unpacked("sqlite.db.gz"));
  // A line that starts with a backslash is for psql.
  else await store.sql(String(unpacked("postgres.sql.gz")).replace(/^\\.*$/gm, ""));

  const { address: closed, writes } = shownBy(engine);
  const replaced = (column, from, to) => `replace(cast(${column} as text), '${from}', '${to}')`;
  const inJson = (column, from, to) =>
    `${column} = ${replaced(column, from, to)}${engine === "sqlite" ? "" : "::json"}`;
  const isMoved = "connection_id in (select id from connections where name <> 'payroll')";
  await store.sql(`update endpoints set address = ${replaced("address", closed, address)} where ${isMoved}`);
  await store.sql(
    `update writes set ${inJson("request", closed, address)}, ${inJson("target", closed, address)} where ${isMoved}`,
  );
  const sendNow = inJson("decision", writes.delayed.decision.sendAt, new Date(0).toISOString());
  await store.sql(`update writes set deadline = 1, ${sendNow} where status = 'approved'`);
  return store;
}
