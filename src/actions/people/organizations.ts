import { z } from "zod";
import { membershipsClosedTo } from "../../identity/access-ends.ts";
import { getOrganization, listStandings, type Standing, updateOrganization } from "../../identity/organizations.ts";
import { abilitiesOf, roleSchema } from "../../identity/roles.ts";
import { createOwnOrganization } from "../../people/join.ts";
import { slug, text } from "../../platform/input.ts";
import { requireUnchanged, seenField } from "../../platform/seen.ts";
import { paginate } from "../../platform/store/page.ts";
import { ADMINS, action, orgAction, personAction, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { DONE, done, inOrg, listOf, paging } from "../schemas.ts";

const MAX_AGENTS_MD = 100_000;

const summary = z.object({
  id: z.string(),
  name: z.string(),
  public: z.boolean(),
  paused: z.boolean().describe("True after a restore, until an Admin resumes the organization"),
  role: roleSchema.nullable(),
  abilities: z.array(z.string()),
});
const detail = summary.extend({ agentsMd: z.string(), secondPerson: z.boolean(), freshSignIn: z.boolean() });

const withAbilities = (standing: Standing) => ({ ...standing, abilities: abilitiesOf(standing.role ?? "reader") });

export const me = personAction("GET", "/me", "Show who is signed in")
  .output(
    z.object({
      userId: z.string(),
      name: z.string(),
      email: z.string(),
      publicUrl: z.string(),
      listedTools: z.number(),
      organizations: z.array(summary),
      signInAgainFor: z.array(z.string()).describe("Organizations that need a new sign-in after removing you"),
    }),
  )
  .handler(async ({ context: { services, principal } }) => ({
    ...principal,
    publicUrl: services.publicUrl,
    listedTools: services.limits.listedTools,
    organizations: (await listStandings(services.store.db, principal)).map(withAbilities),
    signInAgainFor: (await membershipsClosedTo(services.store.db, principal)).map(({ name }) => name),
  }));

export const list = action("GET", "/orgs", "List your organizations and the public ones", {
  tokens: ["agent", "use", "admin"],
})
  .input(z.strictObject(paging))
  .output(listOf(summary))
  .handler(async ({ context: { services, principal }, input }) =>
    paginate((await listStandings(services.store.db, principal)).map(withAbilities), input, ({ name }) => name),
  );

export const create = personAction("POST", "/orgs", "Create an organization")
  .input(z.strictObject({ name: slug }))
  .output(summary)
  .handler(async ({ context: { services, principal }, input }) =>
    withAbilities({ ...(await createOwnOrganization(services.store, principal, input.name)), role: "admin" }),
  );

export const get = orgAction("GET", "/", "Show an organization and its AGENTS.md", {
  ability: "browse",
  tokens: ["agent", "use", "admin"],
})
  .input(inOrg)
  .output(detail)
  .handler(async ({ context: { services, org } }) => ({
    ...(await getOrganization(services.store.db, org.id)),
    ...withAbilities(org),
  }));

export const update = personOrgAction("PATCH", "/", "Change an organization's settings", ADMINS)
  .input(
    inOrg.extend({
      public: z.boolean().optional(),
      agentsMd: text(MAX_AGENTS_MD).optional(),
      secondPerson: z.boolean().optional().describe("Someone other than the person who asked must approve"),
      freshSignIn: z.boolean().optional().describe("Approving money needs a fresh sign-in"),
      ...seenField,
    }),
  )
  .output(detail)
  .handler(({ context, input }) =>
    change(context, async (tx, log) => {
      const before = await getOrganization(tx, context.org.id);
      const { org: _org, seen, ...changes } = input;
      requireUnchanged(before.name, seen, detail.parse({ ...withAbilities(context.org), ...before }));
      await updateOrganization(tx, before.id, { public: before.public, ...changes });
      const after = await getOrganization(tx, before.id);
      await log("organization.update", before.name, {
        public: after.public,
        secondPerson: after.secondPerson,
        freshSignIn: after.freshSignIn,
        agentsMdChanged: after.agentsMd !== before.agentsMd,
      });
      return { ...withAbilities(context.org), ...after };
    }),
  );

export const resume = personOrgAction("POST", "/resume", "Let tokens and policy act again after a restore", ADMINS)
  .input(inOrg)
  .output(done)
  .handler(async ({ context }) => {
    const { org } = context;
    if (!org.paused) return DONE;
    return change(context, async (tx, log) => {
      await updateOrganization(tx, org.id, { paused: false });
      await log("organization.resume", org.name);
      return DONE;
    });
  });
