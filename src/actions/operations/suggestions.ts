import { z } from "zod";
import { readSuggestion, saveSuggestion, suggestionSchema } from "../../connections/operations/suggestions.ts";
import { actorOf } from "../../identity/principal.ts";
import { id } from "../../platform/input.ts";
import { ADMINS, ADMINS_AND_TOKENS, orgAction, personOrgAction } from "../action.ts";
import { inOperation } from "../schemas.ts";
import { OPERATION } from "./path.ts";

export const suggest = orgAction(
  "POST",
  `${OPERATION}/suggestions`,
  "Suggest an input for a proof that a person will make",
  ADMINS_AND_TOKENS,
)
  .input(inOperation.extend(suggestionSchema.omit({ by: true }).shape))
  .output(z.object({ suggestionId: z.string() }))
  .handler(async ({ context: { services, principal, org }, input }) => ({
    suggestionId: await saveSuggestion(services, actorOf(principal), org.id, input),
  }));

export const suggestion = personOrgAction(
  "GET",
  `${OPERATION}/suggestions/{suggestionId}`,
  "Show a suggested input",
  ADMINS,
)
  .input(inOperation.extend({ suggestionId: id }))
  .output(suggestionSchema)
  .handler(({ context: { services, org }, input }) => readSuggestion(services, org.id, input, input.suggestionId));
