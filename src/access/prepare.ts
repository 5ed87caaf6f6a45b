import type { Connection } from "../catalog/connections.ts";
import { type TargetFingerprint, takeFingerprint } from "../catalog/fingerprint.ts";
import type { Operation } from "../catalog/operations.ts";
import { type ResolvedConnection, resolveConnection } from "../catalog/resolve.ts";
import type { Subject } from "../catalog/subject.ts";
import type { OwnFiles } from "../kinds/files/handles.ts";
import {
  type ListedFile,
  listFiles,
  withFilesAsDescribed,
  withFilesAsSent,
  withFilesInline,
  withTextFilesAsUtf8,
} from "../kinds/files/input.ts";
import { withIntegersTyped } from "../kinds/json-schema.ts";
import { connectorOf } from "../kinds/registry.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import { type JsonObject, valueAtKeys } from "../platform/json.ts";
import { allowingPlaceholders, checkOperationInput, holdsPlaceholder, inputSchemaAt } from "../validation/index.ts";
import type { Caller } from "./caller.ts";
import { notEnabledError } from "./enabled.ts";

/** A call whose input has been checked and turned into a request. A built-in's guard later replaces that with its plan. */
export interface Prepared extends ResolvedConnection {
  operation: Operation;
  input: JsonObject;
  request: PreparedRequest;
  target: TargetFingerprint;
}

/** Returns the input schema of an operation whose body check is relaxed, and undefined for any other. */
export function describedIfRelaxed({ connection, operation }: Subject, caller: Caller): JsonObject | undefined {
  if (!connection || !operation?.definition || operation.bodyCheck !== "relaxed") return undefined;
  return inputSchemaAt(connection, resolveConnection(connection, caller).endpoint, operation.definition);
}

/** Fills in the bytes of files and the connector's defaults, so that a grant's terms, a policy and an approver all see them. */
export function completeInput({ connection, operation }: Subject, caller: Caller, given: JsonObject, files: OwnFiles) {
  if (!connection || !operation?.definition) return { input: given, sent: given };
  const { endpoint } = resolveConnection(connection, caller);
  const schema = inputSchemaAt(connection, endpoint, operation.definition);
  const inline = withFilesInline(schema, given, files);
  const { input = inline, sent = inline } =
    connectorOf(connection).completeInput?.(operation.definition, inline, endpoint) ?? {};
  return { input, sent: withFilesAsDescribed(schema, sent), readOtherwise: () => withTextFilesAsUtf8(schema, sent) };
}

/** Lists the files in a prepared call's input. */
export function filesOf({ connection, endpoint, operation: { definition }, input }: Prepared): ListedFile[] {
  if (!definition) return [];
  const describedTypeAt = (keys: string[]) => connectorOf(connection).describedTypeAt?.(definition, keys);
  // What a reference will put in a file's place is not known yet.
  return listFiles(inputSchemaAt(connection, endpoint, definition), input, describedTypeAt).filter(
    ({ at, isText }) => !isText || !holdsPlaceholder(valueAtKeys(input, at.map(String))),
  );
}

/** Checks the input against the operation's schema, and has the connector build the request. Throws `invalid_input`. */
export function prepare(
  { reference, connection, operation }: Subject,
  caller: Caller,
  input: JsonObject,
  { pageUrl, hasPlaceholders }: { pageUrl: () => string; hasPlaceholders: boolean },
): Prepared {
  if (!connection || !operation?.definition) throw notEnabledError(reference);
  const resolved = resolveConnection(connection, caller);
  const { endpoint } = resolved;
  const exact = inputSchemaAt(connection, endpoint, operation.definition);
  const described = withFilesAsDescribed(exact, input);
  // Large integers take their types from the exact schema, since the other does not name them where they are looked for.
  const [schema, checked] = hasPlaceholders
    ? [allowingPlaceholders(exact), withIntegersTyped(described, exact)]
    : [exact, described];
  const { isBodyUnchecked } = checkOperationInput({ connection, operation, schema, pageUrl }, checked);
  const request = connectorOf(connection).prepare(operation.definition, withFilesAsSent(exact, input), endpoint);
  const target = { ...takeFingerprint(endpoint, operation), ...(isBodyUnchecked && { isBodyUnchecked }) };
  return { ...resolved, operation: withClassOfInput(connection, operation, input), input, request, target };
}

/** A built-in's general request takes its class from the route in its input. If the operation is marked as money, every route that writes is money. */
function withClassOfInput(connection: Connection, operation: Operation, input: JsonObject): Operation {
  const ofRoute = operation.definition?.classPerCall && connectorOf(connection).classOf?.(operation.definition, input);
  if (!ofRoute) return operation;
  const money = ofRoute.class !== "read" && (operation.money || (ofRoute.money ?? false));
  return { ...operation, class: money ? "high" : ofRoute.class, money };
}
