import { z } from "zod";
import {
  accessLevelSchema,
  type Connection,
  getConnection,
  insertConnection,
  rateLimitSchema,
  requireFreeName,
  updateConnection,
} from "../../catalog/connections.ts";
import { deleteEndpoint } from "../../catalog/endpoints.ts";
import { FUNCTIONS } from "../../catalog/grants.ts";
import { lapseTests } from "../../catalog/operations.ts";
import { writeClassesSchema } from "../../catalog/policy.ts";
import { listMembers } from "../../identity/members.ts";
import { actorOf, type Principal, requirePerson } from "../../identity/principal.ts";
import { may } from "../../identity/roles.ts";
import { type Kind, kindSchema } from "../../kinds/registry.ts";
import { successConditionSchema } from "../../kinds/settings.ts";
import { invalidInput } from "../../platform/errors.ts";
import { id, slug } from "../../platform/input.ts";
import { digestOf } from "../../platform/json.ts";
import type { Db } from "../../platform/store/store.ts";
import { requireUnchanged, seenField } from "../../writes/seen.ts";
import { orgAction } from "../action.ts";
import { change } from "../change.ts";
import { inConnection, inOrg } from "../schemas.ts";
import { checkIfDue } from "./account.ts";
import { identifyIfDue, runDiscover } from "./discover.ts";
import { editEndpoint } from "./endpoint-edit.ts";
import { endpointEditFields, endpointFields } from "./endpoint-merge.ts";
import { connectionSchema, viewConnection } from "./view.ts";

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
  approvers: z.array(id).min(1).max(100).nullish().describe("The ids of the users who alone decide on its writes"),
});
type Settings = Partial<Pick<Connection, keyof z.infer<typeof connectionSettings>>>;

const ABOUT_TEST = "The Test environment. The fields beside it are Live's.";

const fields = connectionSettings.extend({
  ...endpointFields.shape,
  test: endpointFields.nullish().describe(ABOUT_TEST),
});

const editFields = connectionSettings.partial().extend({
  ...endpointEditFields.shape,
  test: endpointEditFields.nullish().describe(ABOUT_TEST),
});

const settingsOf = ({
  name,
  provider,
  accessLevel,
  rateLimit,
  successCondition,
  probeMinutes,
  alwaysAsk,
  approvers,
}: Settings) => ({
  alwaysAsk,
  approvers,
  probeMinutes,
  name,
  provider,
  accessLevel,
  rateLimit,
  successCondition,
});

/** For the log, which holds no secret. */
function logged(connection: z.input<typeof connectionSchema>) {
  const { address, credential, proxy, fixedParameters, test } = connection;
  return {
    ...settingsOf(connection),
    settings: connection.settings,
    address,
    credential: credential?.type,
    proxy,
    fixedParameters,
    test: test?.address,
  };
}

export function checkFitsKind(kind: Kind, input: Partial<Record<"test" | "tls" | "credential", unknown>>): void {
  const path = (["test", "tls", "credential"] as const).find((field) => input[field]);
  if (kind === "knowledge" && path)
    throw invalidInput([{ path, message: "is not for a knowledge base. Leave it out" }]);
}

async function checkApprovers(tx: Db, orgId: string, principal: Principal, { approvers }: Settings): Promise<void> {
  if (!approvers) return;
  requirePerson(principal, "Naming approvers");
  const deciders = (await listMembers(tx, orgId)).filter(({ role }) => may(role, "decide"));
  const stranger = approvers.find((approver) => !deciders.some(({ userId }) => userId === approver));
  if (stranger)
    throw invalidInput([{ path: "approvers", message: `${stranger} is no Approver, Writer or Admin here` }]);
}

export const create = orgAction({
  method: "POST",
  path: "/connections",
  summary: "Create a connection",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOrg.extend(fields.shape))
  .output(connectionSchema)
  .handler(async ({ context: { services, org, principal }, input }) => {
    const { name, kind, test } = input;
    checkFitsKind(kind, input);
    await change({ services, org, principal }, async (tx, log) => {
      await checkApprovers(tx, org.id, principal, input);
      const connection = { id: await insertConnection(tx, { orgId: org.id, name, kind }), kind };
      await updateConnection(tx, connection.id, settingsOf(input));
      const editing = { tx, secrets: services.secrets, principal, connection };
      await editEndpoint(editing, "live", null, input);
      if (test) await editEndpoint(editing, "test", null, test);
      const view = await viewConnection(tx, org.id, name);
      await log("connection.create", name, { kind, ...logged(view) });
    });
    if (kind === "knowledge") await runDiscover(services, actorOf(principal), org.id, name, {});
    await identifyIfDue({ services, org, principal }, name);
    return viewConnection(services.store.db, org.id, name);
  });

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
  if (changes("kind")) throw invalidInput([{ path: "kind", message: "cannot change. Create a new connection" }]);
}

export const update = orgAction({
  method: "PATCH",
  path: "/connections/{connection}",
  summary: "Edit a connection, or rotate its credential",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inConnection.extend({ ...editFields.shape, ...seenField }))
  .output(connectionSchema)
  .handler(async ({ context, input }) => {
    const { services, org, principal } = context;
    const { name = input.connection, test } = input;
    await change(context, async (tx, log) => {
      const before = await getConnection(tx, org.id, input.connection);
      if (input.seen)
        requireUnchanged(
          before.name,
          input.seen,
          connectionSchema.parse(await viewConnection(tx, org.id, before.name)),
        );
      checkSettings(principal, before, input);
      checkFitsKind(before.kind, input);
      if (digestOf([input.approvers]) !== digestOf([before.approvers]))
        await checkApprovers(tx, org.id, principal, input);
      if (test !== undefined && !test !== !before.test)
        requirePerson(principal, "Adding or removing the Test environment");
      if (name !== before.name) await requireFreeName(tx, org.id, name);
      await updateConnection(tx, before.id, settingsOf(input));

      const editing = { tx, secrets: services.secrets, principal, connection: before };
      const newLogin = await editEndpoint(editing, "live", before.live, input);
      if (test) await editEndpoint(editing, "test", before.test, test);
      if (test === null && before.test) await deleteEndpoint(tx, before.test.id);
      const view = await viewConnection(tx, org.id, name);
      if (newLogin) {
        await lapseTests(tx, before.id);
        const url = view.address === before.live.address ? before.discovery?.url : null;
        await updateConnection(tx, before.id, {
          discovery: before.discovery && { ...before.discovery, url: url ?? null, account: undefined },
        });
      }
      await log("connection.update", before.name, { ...logged(view), newLogin });
    });
    await checkIfDue(context, name);
    await identifyIfDue(context, name);
    return viewConnection(services.store.db, org.id, name);
  });
