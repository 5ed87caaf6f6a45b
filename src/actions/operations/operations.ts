import { z } from "zod";
import { getConnection } from "../../catalog/connections.ts";
import { environmentSchema } from "../../catalog/endpoints.ts";
import { bodyCheckSchema, pageOperations, proofSchema, stateSchema } from "../../catalog/operations.ts";
import { sqlSchema } from "../../connections/author.ts";
import { blockOperation, revokeOperation, unblockOperation } from "../../connections/operations/change.ts";
import { classifyOperation } from "../../connections/operations/classify.ts";
import { adoptRevision, defineOperation } from "../../connections/operations/define.ts";
import { enableOperation, proveConnection, trialCall, turnOnMethods } from "../../connections/operations/enable.ts";
import {
  operationDetailSchema,
  operationSchema,
  operationView,
  viewOperation,
} from "../../connections/operations/view.ts";
import { callOrThrow } from "../../gate/index.ts";
import { authoredSchema } from "../../kinds/api/authored.ts";
import { classSchema } from "../../kinds/definition.ts";
import { id, identifier, text } from "../../platform/input.ts";
import { seenField } from "../../platform/seen.ts";
import { receiptSchema } from "../../writes/index.ts";
import { ADMINS, ADMINS_AND_TOKENS, orgAction, personOrgAction } from "../action.ts";
import { callResultSchema } from "../calls.ts";
import { callInput, inConnection, inOperation, listOf, paging, wholeNumber } from "../schemas.ts";
import { OPERATION } from "./path.ts";

export const list = orgAction(
  "GET",
  "/connections/{connection}/operations",
  "List operations, each with its three answers",
  { ability: "inspect", tokens: ["use", "admin"] },
)
  .input(inConnection.extend({ ...paging, state: stateSchema.optional(), search: text(200).optional() }))
  .output(listOf(operationSchema))
  .handler(async ({ context: { services, org }, input }) => {
    const connection = await getConnection(services.store.db, org.id, input.connection);
    const page = await pageOperations(services.store.db, connection.id, input);
    const snapshot = await services.snapshots.current(org.id);
    return { ...page, items: page.items.map((operation) => operationView(snapshot, connection, operation)) };
  });

export const get = orgAction("GET", OPERATION, "Show an operation", { ability: "inspect", tokens: ["use", "admin"] })
  .input(inOperation)
  .output(operationDetailSchema)
  .handler(({ context, input }) => viewOperation(context.services, context.org.id, input));

export const author = orgAction("PUT", OPERATION, "Author or redefine an operation", ADMINS_AND_TOKENS)
  .input(
    inOperation.extend({
      ...authoredSchema.partial().shape,
      sql: sqlSchema.optional(),
      class: classSchema.optional(),
      ...seenField,
    }),
  )
  .output(operationDetailSchema)
  .handler(({ context: { services, principal, org }, input: { org: _org, ...input } }) =>
    defineOperation(services, principal, org.id, input),
  );

export const adopt = personOrgAction(
  "POST",
  `${OPERATION}/adopt`,
  "Redefine an operation from the system's current description",
  ADMINS,
)
  .input(inOperation.extend({ digest: id.describe("The digest of the revision that you saw") }))
  .output(operationDetailSchema)
  .handler(({ context: { services, principal, org }, input }) => adoptRevision(services, principal, org.id, input));

const classification = inOperation.extend({
  class: classSchema.optional(),
  money: z.boolean().optional().describe("It moves money or changes the books, which makes it high"),
  version: wholeNumber.optional().describe("The version that you saw. Any other is refused."),
  ...seenField,
});

const marking = classification.extend({
  alwaysAsk: z.boolean().optional().describe("Its writes wait for a person, whatever the policy"),
  sentence: text(300).trim().nullish().describe("For approvers, such as: Pay {{body.amount}} EUR on invoice {{id}}"),
  bodyCheck: bodyCheckSchema
    .optional()
    .describe("relaxed sends a body that does not meet the schema, and needs a person"),
});

export const classify = orgAction(
  "PATCH",
  OPERATION,
  "Change an operation's class, money mark or body check, or how it is approved",
  ADMINS_AND_TOKENS,
)
  .input(marking)
  .output(operationDetailSchema)
  .handler(({ context: { services, principal, org }, input }) => classifyOperation(services, principal, org.id, input));

const tried = { input: callInput, environment: environmentSchema.optional() };

export const enable = orgAction(
  "POST",
  `${OPERATION}/enable`,
  "Enable an operation by one real call",
  ADMINS_AND_TOKENS,
)
  .input(classification.extend(tried))
  .output(
    z.union([
      proofSchema.extend({
        state: z.literal("enabled"),
        output: z.unknown(),
        ...receiptSchema.pick({ headers: true, file: true, content: true, notes: true }).shape,
        columns: z.array(z.string()).optional(),
      }),
      receiptSchema,
    ]),
  )
  .handler(({ context: { services, principal, org }, input }) => enableOperation(services, principal, org.id, input));

export const preview = orgAction(
  "POST",
  `${OPERATION}/preview`,
  "Call an enabled operation, even if no agent holds it",
  ADMINS_AND_TOKENS,
)
  .input(inOperation.extend(tried))
  .output(callResultSchema)
  .handler(({ context: { services, principal, org }, input }) =>
    callOrThrow(services, trialCall(principal, org.id, "preview", input)),
  );

export const turnOn = personOrgAction(
  "POST",
  "/connections/{connection}/turn-on",
  "Turn on several of a built-in's methods",
  ADMINS,
)
  .input(inConnection.extend({ operations: z.array(identifier).min(1).max(200) }))
  .output(z.object({ account: z.string().optional() }))
  .handler(async ({ context: { services, principal, org }, input }) => {
    const account = await proveConnection(services, principal, org.id, input.connection);
    await turnOnMethods(services, principal, org.id, input);
    return { account };
  });

export const revoke = orgAction("POST", `${OPERATION}/revoke`, "Turn an operation off", ADMINS_AND_TOKENS)
  .input(inOperation)
  .output(operationDetailSchema)
  .handler(({ context: { services, principal, org }, input }) => revokeOperation(services, principal, org.id, input));

export const block = orgAction(
  "POST",
  `${OPERATION}/block`,
  "Turn an operation off, and keep it off",
  ADMINS_AND_TOKENS,
)
  .input(inOperation)
  .output(operationDetailSchema)
  .handler(({ context: { services, principal, org }, input }) => blockOperation(services, principal, org.id, input));

export const unblock = personOrgAction("POST", `${OPERATION}/unblock`, "Let an operation be enabled again", ADMINS)
  .input(inOperation)
  .output(operationDetailSchema)
  .handler(({ context: { services, principal, org }, input }) => unblockOperation(services, principal, org.id, input));
