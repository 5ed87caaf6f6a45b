// Takes the inputs and requests of writes, and the inputs of proofs, out of their tables. Commands such as `restore` run
// migrations without the secret key, so these wait in `clear_contents` until writes/store/encrypt-old.ts has
// encrypted them, which it does before any server answers.
import { sql } from "kysely";
import { scan } from "../scan.ts";
import type { Conversion, Migration } from "./migration.ts";

async function takeProofInputs({ tx, engine }: Conversion): Promise<void> {
  const columns = [
    { name: "id", type: "text", isKey: true },
    { name: "proof", type: "json_text", isKey: false },
  ];
  for await (const row of scan(tx, engine, "operations", columns)) {
    if (row.proof === null) continue;
    const { input = {}, ...proof } = JSON.parse(String(row.proof));
    await sql`insert into clear_contents (owner_id, input) values (${row.id}, ${JSON.stringify(input)})`.execute(tx);
    await sql`update operations set proof = ${JSON.stringify(proof)} where id = ${row.id}`.execute(tx);
  }
}

export const writeContents: Migration = ({ json }) => [
  `create table clear_contents (owner_id text primary key, input ${json} not null, request ${json})`,
  "insert into clear_contents (owner_id, input, request) select id, input, request from writes",
  takeProofInputs,
  "alter table writes drop column input",
  "alter table writes drop column request",
  "alter table writes add column sealed_contents text",
  "alter table writes add column erased_at bigint",
  "create index writes_to_erase on writes (org_id, updated_at) where erased_at is null",
  "alter table operations add column sealed_proof_input text",
  "alter table organizations add column erase_writes_after_days double precision",
];
