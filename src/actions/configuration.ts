import { exportConfiguration } from "../configuration/export.ts";
import { exportSchema } from "../configuration/schema.ts";
import { ADMINS_AND_TOKENS, orgAction } from "./action.ts";
import { inOrg } from "./schemas.ts";

export const get = orgAction(
  "GET",
  "/configuration",
  "Read the whole configuration, with a variable in place of each secret",
  ADMINS_AND_TOKENS,
)
  .input(inOrg)
  .output(exportSchema)
  .handler(({ context: { services, org } }) => exportConfiguration(services, org.id));
