import { z } from "zod";
import { getConnection } from "../../catalog/connections.ts";
import { type Environment, environmentSchema } from "../../catalog/endpoints.ts";
import { changedSinceSeen } from "../../catalog/fingerprint.ts";
import { proofSchema } from "../../catalog/operations.ts";
import { integrationOf } from "../../catalog/providers.ts";
import { passGate } from "../../gate/call.ts";
import { actorOf } from "../../identity/principal.ts";
import type { JsonObject } from "../../platform/json.ts";
import { receiptSchema } from "../../writes/receipt.ts";
import { orgAction } from "../action.ts";
import { callResultSchema } from "../calls.ts";
import type { OrgContext } from "../change.ts";
import { callInput, inOperation } from "../schemas.ts";
import { OPERATION } from "./change.ts";
import { classification, classify } from "./classify.ts";
import { proveBuiltIn, turnOnMethods } from "./turn-on.ts";
import { type Named, viewOperation } from "./view.ts";

const tried = { input: callInput, environment: environmentSchema.optional() };

const tryOut = (
  { services, org, principal }: OrgContext,
  purpose: "proof" | "preview",
  asked: Named & { input: JsonObject; version?: number | undefined; environment?: Environment | undefined },
) =>
  passGate(services, {
    orgId: org.id,
    caller: { actor: actorOf(principal), purpose, environment: asked.environment },
    reference: `${asked.connection}.${asked.operation}`,
    input: asked.input,
    seenVersion: asked.version,
  });

export const enable = orgAction({
  method: "POST",
  path: `${OPERATION}/enable`,
  summary: "Enable an operation by one real call",
  ability: "configure",
  tokens: ["admin"],
})
  .input(classification.extend(tried))
  .output(
    z.union([
      proofSchema.extend({ state: z.literal("enabled"), output: z.unknown(), notes: z.array(z.string()).optional() }),
      receiptSchema,
    ]),
  )
  .handler(async ({ context, input }) => {
    const isBuiltIn = integrationOf(await getConnection(context.services.store.db, context.org.id, input.connection));
    const account = isBuiltIn && (await proveBuiltIn(context, input.connection));
    const classifies = input.class !== undefined || input.money !== undefined;
    const before = await (classifies ? classify(context, input) : viewOperation(context, input));
    // A built-in's write is never made as a proof, and its read only if an input is given.
    if (isBuiltIn && (before.class !== "read" || Object.keys(input.input).length === 0)) {
      await turnOnMethods(context, input.connection, [input.operation]);
      const by = context.principal.name;
      return { state: "enabled", output: { account }, at: new Date().toISOString(), by, shape: [], differences: [] };
    }
    const result = await tryOut(context, "proof", { ...input, version: input.version ?? before.version });
    if (result.status !== "succeeded") return result;

    const { state, proof } = await viewOperation(context, input);
    if (state !== "enabled" || !proof) throw changedSinceSeen(input.operation);
    return { ...proof, state, output: result.output, notes: result.notes };
  });

export const preview = orgAction({
  method: "POST",
  path: `${OPERATION}/preview`,
  summary: "Call an enabled operation that no agent need hold",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOperation.extend(tried))
  .output(callResultSchema)
  .handler(({ context, input }) => tryOut(context, "preview", input));
