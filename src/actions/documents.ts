// Agents can read a document as soon as it is saved, so only a person may upload or delete one. These actions show a
// document's text to Admins only. Everyone else reads it through the gate.

import { z } from "zod";
import { getConnection } from "../catalog/connections.ts";
import { formatSchema } from "../kinds/knowledge/document.ts";
import { deleteDocument, listDocuments, readPart, saveDocument } from "../kinds/knowledge/documents.ts";
import { NAME_LENGTH } from "../kinds/knowledge/limits.ts";
import { readUpload } from "../kinds/knowledge/reading.ts";
import { withIndex } from "../kinds/knowledge/search/indexing.ts";
import { deleteUnusedSegments } from "../kinds/knowledge/search/storage.ts";
import { connectorOf } from "../kinds/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import { id, text } from "../platform/input.ts";
import type { Db } from "../platform/store/store.ts";
import { time } from "../platform/time.ts";
import { ADMINS, orgAction, personOrgAction } from "./action.ts";
import { change } from "./change.ts";
import { DONE, done, inConnection, listOf, paging, wholeNumber } from "./schemas.ts";

const DOCUMENTS = "/connections/{connection}/documents";
const inDocument = inConnection.extend({ documentId: id });

const documentSchema = z.object({
  id: z.string(),
  name: z.string(),
  title: z.string(),
  format: formatSchema,
  size: z.number().describe("The size of the uploaded file, in bytes"),
  unreadPages: z.array(z.number()).describe("The pages of a PDF that are scans or pictures, whose text is missing"),
  warnings: z.array(z.string()).describe("What the file has and the document's text lacks"),
  updatedAt: time,
});

/** Returns the id of a knowledge base, and throws for a connection that has no documents. */
async function getBaseId(db: Db, orgId: string, name: string): Promise<string> {
  const connection = await getConnection(db, orgId, name);
  if (connectorOf(connection).hasDocuments) return connection.id;
  throw new CountersignError("invalid_input", `${name} is not a knowledge base, so it has no documents.`);
}

export const upload = personOrgAction("POST", DOCUMENTS, "Upload a document", ADMINS)
  .input(
    inConnection
      .extend({
        name: z
          .string()
          .trim()
          .normalize()
          .min(1)
          .max(NAME_LENGTH)
          .refine((name) => !/[\p{Cc}\p{Cs}]/u.test(name), "must not contain control characters")
          .describe("Such as terms.pdf. A document of the same name is replaced."),
        text: z.string().optional().describe("Markdown, unless the name ends in .txt, .html, .csv or .tsv"),
        base64: z.string().optional().describe("The file's bytes"),
        charset: text(NAME_LENGTH)
          .optional()
          .describe("The encoding of a text file that is not UTF-8 and does not declare one, such as windows-1252"),
      })
      .refine((file) => (file.text === undefined) !== (file.base64 === undefined), "Give either text or base64"),
  )
  .output(
    documentSchema.extend({
      replaced: z.boolean().describe("Whether a document of this name existed"),
      unchanged: z.boolean().describe("Whether that document had the same text, so that agents see no difference"),
    }),
  )
  .handler(async ({ context, input: { connection, name, text: plain, base64, charset } }) => {
    const { services, org } = context;
    const connectionId = await getBaseId(services.store.db, org.id, connection);
    const content = base64 ?? plain ?? "";
    const parsed = await readUpload(
      { name, content, charset, encoding: base64 === undefined ? "utf8" : "base64" },
      services.limits,
    );
    return withIndex(services.store.db, connectionId, { ...parsed, name }, (segmentIds) =>
      change(context, async (tx, log) => {
        if ((await getBaseId(tx, org.id, connection)) !== connectionId)
          throw new CountersignError(
            "not_found",
            "The knowledge base was archived during the upload. Nothing was saved.",
          );
        const saved = await saveDocument(tx, connectionId, name, parsed, segmentIds);
        const { size, digest } = parsed;
        await log("document.upload", connection, { document: name, size, digest, replaced: saved.replaced });
        return saved;
      }),
    );
  });

export const list = orgAction("GET", DOCUMENTS, "List a knowledge base's documents", {
  ability: "inspect",
  tokens: ["use", "admin"],
})
  .input(inConnection.extend({ ...paging, search: text(NAME_LENGTH).optional().describe("Part of a name or title") }))
  .output(listOf(documentSchema).extend({ total: z.number() }))
  .handler(async ({ context: { services, org }, input }) =>
    listDocuments(services.store.db, await getBaseId(services.store.db, org.id, input.connection), input),
  );

export const get = personOrgAction("GET", `${DOCUMENTS}/{documentId}`, "Read a document outside the gate", ADMINS)
  .input(inDocument.extend({ part: wholeNumber.default(1) }))
  .output(documentSchema.extend({ text: z.string(), part: z.number(), parts: z.number() }))
  .handler(async ({ context: { services, org }, input: { connection, documentId, part } }) =>
    readPart(services.store.db, await getBaseId(services.store.db, org.id, connection), { id: documentId }, part),
  );

export const remove = personOrgAction("DELETE", `${DOCUMENTS}/{documentId}`, "Delete a document", ADMINS)
  .input(inDocument)
  .output(done)
  .handler(async ({ context, input: { connection, documentId } }) => {
    const { db } = context.services.store;
    const connectionId = await getBaseId(db, context.org.id, connection);
    await change(context, async (tx, log) => {
      const { name, digest } = await deleteDocument(tx, connectionId, documentId);
      await log("document.delete", connection, { document: name, digest });
    });
    await deleteUnusedSegments(db, connectionId);
    return DONE;
  });
