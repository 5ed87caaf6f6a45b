// Records what a document's text lacks. The PDFs that are already stored have a note in place of each page without
// text, so those pages can be named without the file.
import { sql } from "kysely";
import type { Conversion, Migration } from "./migration.ts";

const NOTE = "[This page has no text. If it is a scan or a picture, its content is missing here.]";

interface Stored {
  text: string;
  layout: string;
}

async function nameUnreadPages({ tx }: Conversion): Promise<void> {
  const found = sql<{ id: string }>`select id from documents where format = 'pdf' and text like ${`%${NOTE}%`}`;
  for (const { id } of (await found.execute(tx)).rows) {
    const one = sql<Stored>`select text, cast(sections as text) as layout from documents where id = ${id}`;
    for (const { text, layout } of (await one.execute(tx)).rows) {
      const sections: { start: number; page: number }[] = JSON.parse(layout).sections;
      const pages = sections.filter(({ start }) => text.startsWith(NOTE, start)).map(({ page }) => page);
      if (pages.length === 0) continue;
      const which = pages.length === 1 ? `Page ${pages[0]} has` : `Pages ${pages.join(", ")} have`;
      const warnings = JSON.stringify([`${which} no text. The content of a scan or a picture is missing.`]);
      await sql`update documents set unread_pages = ${JSON.stringify(pages)}, warnings = ${warnings}
        where id = ${id}`.execute(tx);
    }
  }
}

export const documents: Migration = ({ json }) => [
  `alter table documents add column unread_pages ${json} not null default '[]'`,
  `alter table documents add column warnings ${json} not null default '[]'`,
  nameUnreadPages,
];
