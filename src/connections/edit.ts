// Creates and edits connections. A token may create a connection, rotate a credential and limit a connection to reads.
// Any other change needs a person.

import { z } from "zod";
import {
  accessLevelSchema,
  type Connection,
  getConnection,
  insertConnection,
  rateLimitSchema,
  requireFreeName,
  updateConnection,
} from "../catalog/connections.ts";
import { deleteEndpoint } from "../catalog/endpoints.ts";
import { FUNCTIONS } from "../catalog/grants.ts";
import { writeClassesSchema } from "../catalog/policy.ts";
import { listMembers } from "../identity/members.ts";
import { actorOf, type Principal, requirePerson } from "../identity/principal.ts";
import { may } from "../identity/roles.ts";
import { connectorOf, connectors, kindSchema } from "../kinds/registry.ts";
import { successConditionSchema } from "../kinds/settings.ts";
import { invalidField } from "../platform/errors.ts";
import { id, slug } from "../platform/input.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { changeConfig, type WriteServices } from "../writes/index.ts";
import { checkNewLogin, forgetOldLogin, runDiscover } from "./discover.ts";
import { editEndpoint } from "./endpoint-edit.ts";
import { checkFitsKind, endpointEditFields, endpointFields } from "./endpoint-merge.ts";
import { type connectionSchema, requireAsSeen, viewConnection } from "./view.ts";

/** The settings that apply to a connection as a whole, in both environments. */
export const connectionSettings = z.strictObject({
  name: slug.refine((name) => name !== FUNCTIONS, "is reserved"),
  kind: kindSchema,
  provider: slug.nullish(),
  accessLevel: accessLevelSchema.optional(),
  rateLimit: rateLimitSchema.nullish(),
  probeMinutes: z
    .int()
    .min(1)
    .max(525_600)
    .nullish()
    .describe("How long a read may be idle before it is probed. Null turns probes off."),
  successCondition: successConditionSchema.nullish(),
  alwaysAsk: writeClassesSchema.optional().describe("Classes whose writes wait for a person, whatever the policy"),
  approvers: z.array(id).min(1).max(100).nullish().describe("The ids of the only users who may decide on its writes"),
});
type Settings = Partial<Pick<Connection, keyof z.infer<typeof connectionSettings>>>;

const ABOUT_TEST = "The Test environment. The fields beside it configure Live.";

export const connectionFields = connectionSettings.extend({
  ...endpointFields.shape,
  test: endpointFields.nullish().describe(ABOUT_TEST),
});
type Fields = z.infer<typeof connectionFields>;

export const connectionEditFields = connectionSettings.partial().extend({
  ...endpointEditFields.shape,
  test: endpointEditFields.nullish().describe(ABOUT_TEST),
});
type Edit = z.infer<typeof connectionEditFields> & { connection: string; seen?: JsonObject | undefined };

function pickSettings(given: Settings) {
  const { name, provider, accessLevel, rateLimit, successCondition, probeMinutes, alwaysAsk, approvers } = given;
  return { alwaysAsk, approvers, probeMinutes, name, provider, accessLevel, rateLimit, successCondition };
}

/** The fields of a connection that the log records. None is secret. */
function logDetail(view: z.input<typeof connectionSchema>) {
  const { settings, address, credential, proxy, fixedParameters, test } = view;
  const live = { settings, address, credential: credential?.type, proxy, fixedParameters };
  return { ...pickSettings(view), ...live, test: test?.address };
}

async function checkApprovers(tx: Db, orgId: string, principal: Principal, { approvers }: Settings): Promise<void> {
  if (!approvers) return;
  requirePerson(principal, "Naming approvers");
  const deciders = (await listMembers(tx, orgId)).filter(({ role }) => may(role, "decide"));
  const stranger = approvers.find((approver) => !deciders.some(({ userId }) => userId === approver));
  if (stranger) throw invalidField("approvers", `${stranger} is not an Approver, Writer or Admin here`);
}

/** Refuses a change of kind, and any change of settings that this caller may not make. */
function checkSettings(principal: Principal, before: Connection, next: Settings): void {
  const changes = (field: keyof Settings) =>
    next[field] !== undefined && digestOf(next[field]) !== digestOf(before[field]);
  if (changes("name")) requirePerson(principal, "Renaming a connection");
  if (changes("provider")) requirePerson(principal, "Changing a provider");
  if (changes("rateLimit")) requirePerson(principal, "Changing a rate limit");
  if (changes("probeMinutes")) requirePerson(principal, "Changing the probes");
  if (changes("successCondition")) requirePerson(principal, "Changing the success condition");
  if (changes("accessLevel") && next.accessLevel === "write") requirePerson(principal, "Allowing writes");
  if (changes("alwaysAsk")) requirePerson(principal, "Changing what always waits");
  if (changes("approvers")) requirePerson(principal, "Naming approvers");
  if (changes("kind")) throw invalidField("kind", "cannot change. Create a new connection");
}

export async function createConnection(services: WriteServices, principal: Principal, orgId: string, input: Fields) {
  const { name, kind, test } = input;
  const connector = connectors[kind];
  checkFitsKind(connector, input);
  await changeConfig(services, actorOf(principal), orgId, async (tx, log) => {
    await checkApprovers(tx, orgId, principal, input);
    const connectionId = await insertConnection(tx, { orgId, name, kind });
    await updateConnection(tx, connectionId, pickSettings(input));
    const editing = { tx, secrets: services.secrets, principal, connectionId, connector };
    await editEndpoint(editing, "live", null, input);
    if (test) await editEndpoint(editing, "test", null, test);
    await log("connection.create", name, { kind, ...logDetail(await viewConnection(tx, orgId, name)) });
  });
  if (connector.isInternal) await runDiscover(services, principal, orgId, name);
  return checkNewLogin(services, principal, orgId, name);
}

/** Applies an edit. A new Live address or credential lapses the tested status of every operation. */
export async function editConnection(services: WriteServices, principal: Principal, orgId: string, input: Edit) {
  const { name = input.connection, test } = input;
  await changeConfig(services, actorOf(principal), orgId, async (tx, log) => {
    const before = await getConnection(tx, orgId, input.connection);
    const connector = connectorOf(before);
    await requireAsSeen(tx, before, input.seen);
    checkSettings(principal, before, input);
    checkFitsKind(connector, input);
    if (digestOf([input.approvers]) !== digestOf([before.approvers])) await checkApprovers(tx, orgId, principal, input);
    if (test !== undefined && !test !== !before.test)
      requirePerson(principal, "Adding or removing the Test environment");
    if (name !== before.name) await requireFreeName(tx, orgId, name);
    await updateConnection(tx, before.id, pickSettings(input));

    const editing = { tx, secrets: services.secrets, principal, connectionId: before.id, connector };
    const newLogin = await editEndpoint(editing, "live", before.live, input);
    if (test) await editEndpoint(editing, "test", before.test, test);
    if (test === null && before.test) await deleteEndpoint(tx, before.test.id);
    const view = await viewConnection(tx, orgId, name);
    if (newLogin) await forgetOldLogin(tx, before, { isSameAddress: view.address === before.live.address });
    await log("connection.update", before.name, { ...logDetail(view), newLogin });
  });
  return checkNewLogin(services, principal, orgId, name);
}
