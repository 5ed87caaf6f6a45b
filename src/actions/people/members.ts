import { z } from "zod";
import { getMember, listMembers, setRole } from "../../identity/members.ts";
import { roleSchema } from "../../identity/roles.ts";
import { id } from "../../platform/input.ts";
import { pageOf } from "../../platform/store/page.ts";
import { personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { DONE, done, inOrg, listOf, paging } from "../schemas.ts";
import { requireUnchanged, seenField } from "../seen.ts";
import { removeMember } from "./end-access.ts";

export { endToken, tokens } from "./member-tokens.ts";

const member = z.object({ userId: z.string(), name: z.string(), email: z.string(), role: roleSchema });

export const list = personOrgAction({ method: "GET", path: "/members", summary: "List members", ability: "configure" })
  .input(inOrg.extend(paging))
  .output(listOf(member))
  .handler(async ({ context: { services, org }, input }) =>
    pageOf(await listMembers(services.store.db, org.id), input, ({ email }) => email),
  );

export const update = personOrgAction({
  method: "PATCH",
  path: "/members/{userId}",
  summary: "Change a member's role",
  ability: "configure",
})
  .input(inOrg.extend({ userId: id, role: roleSchema, ...seenField }))
  .output(member)
  .handler(({ context, input: { userId, role, seen } }) =>
    change(context, async (tx, log) => {
      const before = await getMember(tx, context.org.id, userId);
      requireUnchanged(`the member ${before.name}`, seen, member.parse(before));
      await setRole(tx, context.org.id, userId, role);
      await log("member.update", before.email, { from: before.role, role });
      return { ...before, role };
    }),
  );

export const remove = personOrgAction({
  method: "DELETE",
  path: "/members/{userId}",
  summary: "Remove a member",
  ability: "configure",
})
  .input(inOrg.extend({ userId: id }))
  .output(done)
  .handler(({ context, input: { userId } }) =>
    change(context, async (tx, log) => {
      const { email, role } = await getMember(tx, context.org.id, userId);
      await removeMember(tx, context.services, context.org.id, { userId, email });
      await log("member.remove", email, { role });
      return DONE;
    }),
  );
