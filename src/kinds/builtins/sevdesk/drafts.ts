// sevDesk allows edits to an issued invoice. So the guards check the stored status, and change only drafts.
import { z } from "zod";
import { asObject, digestOf, isObject, type JsonObject } from "../../../platform/json.ts";
import { refuse } from "../method.ts";
import type { Answer } from "../provider.ts";
import { get, type Look, required, rowsOf } from "./lookups.ts";
import { client, contact, type Invoice, type Voucher } from "./records.ts";
import { CURRENCY, id as givenId } from "./values.ts";

export const MAX_POSITIONS = 200;

/** Awaits a document, and refuses it unless it is an ordinary draft. `what` names the document in messages. */
export async function requireDraft<Row extends Voucher | Invoice>(what: string, lookup: Promise<Row>): Promise<Row> {
  const stored = await required(what, lookup);
  const document: Voucher | Invoice = stored;
  const { status, enshrined } = document;
  if (status !== "draft" || enshrined)
    throw refuse(`The ${what} is no longer a draft, so only a person may change it in sevDesk.`, { status, enshrined });
  if ("voucherType" in document ? document.voucherType === "RV" : document.invoiceType === "WKR")
    throw refuse(`The ${what} is a recurring template, so only a person may change it in sevDesk.`);
  return stored;
}

/** Refuses a draft whose sums or tax rule cannot be read, because an edit must send them again. */
export function checkEditable({ currency, taxRule }: Voucher | Invoice): void {
  if ((currency ?? CURRENCY) !== CURRENCY) throw refuse(`The draft is not in ${CURRENCY}. Edit it in sevDesk.`);
  if (!taxRule) throw refuse("The draft has no tax rule, which is normal under bookkeeping 1.0. Edit it in sevDesk.");
}

export const contactName = async (look: Look, id: string) =>
  (await required(`contact ${id}`, get(look, "Contact", id, contact))).name ?? `contact ${id}`;

/** The input fields that change, add or remove a draft's positions. */
export const positionEdits = <Position extends z.ZodObject>(position: Position) => ({
  positions: z
    .array(position)
    .max(MAX_POSITIONS)
    .default([])
    .describe("One with an id changes that position, and one without is added. Net if the draft's are."),
  removePositionId: givenId.optional(),
});

interface Edit<Position> {
  positions: Position[];
  removePositionId?: string | undefined;
}

/**
 * Returns all positions after an edit. sevDesk totals only the positions in the request, so unchanged ones are sent
 * too.
 */
export function positionsAfter<Position extends { id?: string | undefined }>(
  stored: Position[],
  { positions, removePositionId }: Edit<Position>,
): Position[] {
  const named = [...positions.map(({ id }) => id), removePositionId].filter((id) => id !== undefined);
  const unknownId = named.find((id) => !stored.some((position) => position.id === id));
  if (unknownId) throw refuse(`Position ${unknownId} is not on this draft. Read the draft again.`);
  if (new Set(named).size < named.length) throw refuse("A position is named twice. Name each once.");
  const after = [
    ...stored
      .filter(({ id }) => id !== removePositionId)
      .map((position) => ({ ...position, ...positions.find(({ id }) => id === position.id) })),
    ...positions.filter(({ id }) => id === undefined),
  ];
  if (after.length === 0) throw refuse("A draft needs a position. Add one, or delete the draft.");
  return after;
}

/** Returns the id of the document in the response to a save. */
export const savedId = (answer: Answer, key: "voucher" | "invoice"): string =>
  client.parse(asObject(rowsOf(answer)[0])[key]).id;

export const editSeen = z.object({ id: z.string(), before: z.string(), wanted: z.looseObject({}) });

/**
 * Records the draft's digest before an edit, and the values expected afterwards. The JSON round trip drops undefined
 * fields.
 */
export const expectedEdit = (stored: { id: string }, wanted: JsonObject): z.infer<typeof editSeen> => ({
  id: stored.id,
  before: digestOf(stored),
  wanted: JSON.parse(JSON.stringify(wanted)),
});

function contains(found: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted))
    return (
      Array.isArray(found) &&
      found.length === wanted.length &&
      wanted.every((each) => found.some((one) => contains(one, each)))
    );
  if (isObject(wanted)) return Object.entries(wanted).every(([key, value]) => contains(asObject(found)[key], value));
  return (found ?? "") === (wanted ?? "");
}

/** Whether a draft has changed since the edit was planned, and has every value that the edit set. */
export const showsEdit = (now: object, { before, wanted }: z.infer<typeof editSeen>): boolean =>
  digestOf(now) !== before && contains(now, wanted);
