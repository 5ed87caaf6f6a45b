import { updateOrganization } from "../../identity/organizations.ts";
import { personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { DONE, done, inOrg } from "../schemas.ts";

export const resume = personOrgAction({
  method: "POST",
  path: "/resume",
  summary: "Let tokens and policy act again after a restore",
  ability: "configure",
})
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
