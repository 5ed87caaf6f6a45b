import { z } from "zod";
import { findFile } from "../files/files.ts";
import { CountersignError } from "../platform/errors.ts";
import { id } from "../platform/input.ts";
import { orgAction } from "./action.ts";
import { inOrg } from "./schemas.ts";
import { scopeOf } from "./writes/view.ts";

export const get = orgAction("GET", "/files/{fileId}", "Download a file from a system's response", {
  ability: "call",
  tokens: ["agent", "use", "admin"],
})
  .input(inOrg.extend({ fileId: id }))
  .output(z.file())
  .handler(async ({ context, input }) => {
    const { orgId, callerKey } = scopeOf(context);
    const file = await findFile(context.services.store.db, context.services.secrets, orgId, input.fileId);
    if (!file || (callerKey !== undefined && callerKey !== file.callerKey)) {
      const message = "The file does not exist, has expired or is not yours. Make the call again.";
      throw new CountersignError("not_found", message);
    }
    return new File([file.bytes], file.name ?? file.id, { type: file.contentType });
  });
