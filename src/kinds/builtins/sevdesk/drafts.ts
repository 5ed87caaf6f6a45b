// sevDesk lets an issued invoice be edited. So it is the stored status that is checked, and only a draft is touched.
import { z } from "zod";
import { asObject, digestOf, isObject, type JsonObject } from "../../../platform/json.ts";
import { refuse } from "../method.ts";
import type { Answer } from "../provider.ts";
import { get, type Look, required, rowsOf } from "./lookups.ts";
import { client, contact, type Invoice, type Voucher } from "./records.ts";
import { CURRENCY, id as givenId } from "./values.ts";

export const MOST_POSITIONS = 200;

export async function draftOf<Stored extends Voucher | Invoice>(what: string, asked: Promise<Stored>): Promise<Stored> {
  const stored = await required(what, asked);
  const document: Voucher | Invoice = stored;
  const { status, enshrined } = document;
  if (status !== "draft" || enshrined)
    throw refuse(`The ${what} is no longer a draft, so only a person changes it, in sevDesk.`, { status, enshrined });
  if ("voucherType" in document ? document.voucherType === "RV" : document.invoiceType === "WKR")
    throw refuse(`The ${what} is a recurring template, so only a person changes it, in sevDesk.`);
  return stored;
}

/** An edit sends the stored sums and tax rule again, so it must be able to read them. */
export function checkEditable({ currency, taxRule }: Voucher | Invoice): void {
  if ((currency ?? CURRENCY) !== CURRENCY) throw refuse(`The draft is not in ${CURRENCY}. Edit it in sevDesk.`);
  if (!taxRule) throw refuse("The draft has no tax rule, as is so under bookkeeping 1.0. Edit it in sevDesk.");
}

export const contactNamed = async (look: Look, id: string) =>
  (await required(`contact ${id}`, get(look, "Contact", id, contact))).name ?? `contact ${id}`;

export const positionEdits = <Position extends z.ZodObject>(position: Position) => ({
  positions: z
    .array(position)
    .max(MOST_POSITIONS)
    .default([])
    .describe("One with an id changes that position, and one without is added. Net if the draft's are."),
  removePositionId: givenId.optional(),
});

interface Edit<Position> {
  positions: Position[];
  removePositionId?: string | undefined;
}

/** sevDesk adds up only the positions in the call, so those that do not change are sent again too. */
export function positionsAfter<Position extends { id?: string | undefined }>(
  stored: Position[],
  { positions, removePositionId }: Edit<Position>,
): Position[] {
  const named = [...positions.map(({ id }) => id), removePositionId].filter((id) => id !== undefined);
  const stranger = named.find((id) => !stored.some((position) => position.id === id));
  if (stranger) throw refuse(`Position ${stranger} is not on this draft. Read the draft again.`);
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

export const savedId = (answer: Answer, key: "voucher" | "invoice"): string =>
  client.parse(asObject(rowsOf(answer)[0])[key]).id;

export const editing = z.object({ id: z.string(), before: z.string(), wanted: z.looseObject({}) });

/** What an edit rests on, and what the draft must show afterwards. It goes through JSON to lose what is undefined. */
export const editOf = (stored: { id: string }, wanted: JsonObject): z.infer<typeof editing> => ({
  id: stored.id,
  before: digestOf(stored),
  wanted: JSON.parse(JSON.stringify(wanted)),
});

function holds(found: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted))
    return (
      Array.isArray(found) &&
      found.length === wanted.length &&
      wanted.every((each) => found.some((one) => holds(one, each)))
    );
  if (isObject(wanted)) return Object.entries(wanted).every(([key, value]) => holds(asObject(found)[key], value));
  return (found ?? "") === (wanted ?? "");
}

export const showsEdit = (now: object, { before, wanted }: z.infer<typeof editing>): boolean =>
  digestOf(now) !== before && holds(now, wanted);
