// An MCP client gets a member token only when a signed-in person allows it here.

import { z } from "zod";
import { grantAccess } from "../../identity/oauth/grants.ts";
import { describeRedirect } from "../../identity/oauth/redirects.ts";
import { readSignInRequest } from "../../identity/oauth/request.ts";
import { SCOPE_BY_RESOURCE } from "../../identity/oauth/resources.ts";
import { getStanding } from "../../identity/organizations.ts";
import { actorOf, type Person } from "../../identity/principal.ts";
import { logTokenChange } from "../../people/tokens.ts";
import { id, parseInput, text } from "../../platform/input.ts";
import { personAction } from "../action.ts";
import type { Services } from "../services.ts";

const byQuery = z.strictObject({ query: text(8000).describe("The query that the client sent to /oauth/authorize") });

const findNamedOrg = async ({ store }: Services, person: Person, org: string | null | undefined) =>
  org ? getStanding(store.db, person, parseInput(id, org)) : undefined;

export const inspect = personAction("POST", "/consent/inspect", "Show what an MCP client asks for")
  .input(byQuery)
  .output(
    z.object({
      client: z.string().describe("The name that the client gives itself"),
      publisher: z.string().nullable().describe("The host of its metadata document"),
      destination: z.object({ host: z.string(), local: z.boolean() }),
      scope: z.enum(["use", "admin"]),
      org: z.string().nullable().describe("Set when the client's address names an organization"),
      refuseUrl: z.string(),
    }),
  )
  .handler(async ({ context: { services, principal }, input }) => {
    const { client, redirectUri, resource, org, answerUrl } = await readSignInRequest(services, input.query);
    return {
      client: client.name,
      publisher: client.publisher,
      destination: describeRedirect(redirectUri),
      scope: SCOPE_BY_RESOURCE[resource],
      org: (await findNamedOrg(services, principal, org))?.name ?? null,
      refuseUrl: answerUrl({ error: "access_denied" }),
    };
  });

export const allow = personAction("POST", "/consent/allow", "Give an MCP client a member token")
  .input(byQuery.extend({ org: id.optional().describe("Limits the token to this organization") }))
  .output(z.object({ url: z.string().describe("Takes the browser back to the client, with its code") }))
  .handler(async ({ context: { services, principal }, input }) => {
    const request = await readSignInRequest(services, input.query);
    const orgId = (await findNamedOrg(services, principal, input.org ?? request.org))?.id ?? null;
    const { token, code } = await services.store.transaction((tx) =>
      grantAccess(tx, services.limits, request, principal, orgId),
    );
    await logTokenChange(services, actorOf(principal), "token.issue", token, {
      sentTo: describeRedirect(request.redirectUri).host,
    });
    return { url: request.answerUrl({ code }) };
  });
