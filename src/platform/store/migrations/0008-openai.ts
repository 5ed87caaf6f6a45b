// Moves model settings that point at OpenAI's own API, in any region, to the provider `openai`. The address stays as it
// is, so the stored key still goes only where it was entered for.
import { sql } from "kysely";
import type { Conversion, Migration } from "./migration.ts";

async function moveSettings({ tx }: Conversion): Promise<void> {
  const { rows } = await sql<{ address: string }>`select distinct address from models`.execute(tx);
  for (const { address } of rows)
    if (/(^|\.)api\.openai\.com$/.test(new URL(address).hostname))
      await sql`update models set provider = 'openai'
        where provider = 'openai_compatible' and address = ${address}`.execute(tx);
}

export const openai: Migration = () => [moveSettings];
