// The gate's part in a call with references: it puts placeholders into the input, and refuses a reference that is known
// to be wrong, so that the mistake shows at the call and not after an approval.
import {
  type Allowed,
  authorize,
  fillIn,
  findValue,
  placeOf,
  WAIT_INSTEAD,
  type WriteReference,
  withValues,
} from "../access/index.ts";
import { grantKey } from "../catalog/grants.ts";
import { referenceOf } from "../catalog/snapshot.ts";
import { checkReferredField } from "../impact/reference-check.ts";
import { GATE_INPUTS } from "../kinds/gate-inputs.ts";
import { CountersignError, invalidField, type Refusal } from "../platform/errors.ts";
import { splitPath } from "../platform/field-paths.ts";
import type { Limits } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import { type GivenInput, holdsPlaceholder, placeholderFor } from "../validation/index.ts";
import { getWrite } from "../writes/index.ts";
import type { CallContext } from "./types.ts";

const MAX_PATH_LENGTH = 500;

const nameOf = ({ source }: WriteReference) => ("writeId" in source ? source.writeId : source.operation);

function whyMalformed(reference: WriteReference): Refusal {
  const { at, path } = reference;
  const refuse = (why: string) => invalidField(placeOf(reference), why);
  if (at.length === 0) return refuse("A reference stands for one string or number, and cannot be the whole input");
  if (GATE_INPUTS.includes(String(at[0])))
    return refuse(`is needed at once, so it cannot be a reference. ${WAIT_INSTEAD}`);
  if (path.length > MAX_PATH_LENGTH) return refuse(`a reference's path has at most ${MAX_PATH_LENGTH} characters`);
  return splitPath(path).some((step) => step === "[]" || step === "*")
    ? refuse(`a reference stands for one value, and ${path} names many. Give an index, as in items[0].id`)
    : undefined;
}

/** Returns the input with a placeholder for each reference, or with the error of one that cannot stand where it does. */
export function withReferences(given: GivenInput, references: WriteReference[], { writeReferences }: Limits) {
  const message = `This call has ${references.length} references, and the limit is ${writeReferences}. ${WAIT_INSTEAD}.`;
  const tooMany = references.length > writeReferences ? new CountersignError("limit_exceeded", message) : undefined;
  const inputError = tooMany ?? references.map(whyMalformed).find(Boolean);
  if (inputError) return { ...given, idempotencyKey: null, inputError };
  const input = withValues(given.input, references, (each) => placeholderFor(each.path, nameOf(each)));
  return { ...given, input, references: "open" as const };
}

/** A receipt shows placeholders, and nothing would fill in one that was copied from there into another write. */
export function refuseCopiedPlaceholder({ call }: CallContext): void {
  if (holdsPlaceholder(call.input))
    throw invalidField(
      "input",
      `has a reference's placeholder, as a receipt shows it, which would be sent as plain text. Use writes.ref for a whole value. For text: ${WAIT_INSTEAD}`,
    );
}

/** The operation whose output a reference is to come from. A write that has been sent has a real output to look at instead. */
async function findAwaitedOperation(db: Db, { snapshot }: CallContext, { source }: WriteReference) {
  if ("operation" in source) {
    const [connection = "", operation = ""] = source.operation.split(".");
    return { connectionId: snapshot.connectionsByName.get(connection)?.id ?? "", operation };
  }
  const { status, connectionId, operationName } = await getWrite(db, { orgId: snapshot.orgId }, source.writeId);
  return status === "sent" ? undefined : { connectionId, operation: operationName };
}

/** Checks each path against its operation's recorded shape. Throws `unknown_field`, or returns warnings for the caller. */
export async function checkPaths(db: Db, context: CallContext): Promise<string[]> {
  const { call, snapshot } = context;
  const warnings = new Set<string>();
  for (const reference of call.references ?? []) {
    const grant = await findAwaitedOperation(db, context, reference);
    const operation = grant && snapshot.enabled.get(grantKey(grant));
    const warning =
      operation && (await checkReferredField(db, referenceOf(snapshot, grant), operation, reference.path));
    if (warning) warnings.add(warning);
  }
  return [...warnings];
}

/** In a test, fills the write in from the stand-ins for its sources' outputs, and checks it again. Throws the refusal. */
export function withStandIns({ call, snapshot, facts }: CallContext, open: Allowed): Allowed {
  if (!call.references?.length) return open;
  const known = call.references.map((reference) => {
    const { source, path } = reference;
    const found = findValue("standIn" in source ? source.standIn : undefined, path);
    if ("value" in found) return { ...reference, ...found };
    const message = `In this test, the output that stands in for ${nameOf(reference)} ${found.lack}. Check the path, or supply an output for that write.`;
    throw new CountersignError("unknown_field", message);
  });
  const input = fillIn(facts.subject, open.input, known);
  const filled = authorize(snapshot, { ...facts, input, references: "filled" });
  if (filled.refusal) throw filled.refusal;
  return filled;
}
