import { z } from "zod";
import { findFile } from "../files/files.ts";
import { madeUpName } from "../kinds/files/names.ts";
import { CountersignError } from "../platform/errors.ts";
import { id } from "../platform/input.ts";
import { orgAction } from "./action.ts";
import { inOrg } from "./schemas.ts";
import { scopeOf } from "./writes/view.ts";

export const get = orgAction("GET", "/files/{fileId}", "Download a file that a system returned or code created", {
  ability: "call",
  tokens: ["agent", "use", "admin"],
})
  .input(inOrg.extend({ fileId: id }))
  .output(z.file())
  .handler(async ({ context, input }) => {
    const file = await findFile(context.services.store.db, context.services.secrets, scopeOf(context), input.fileId);
    if (!file) {
      const message = "The file does not exist, has expired or is not yours. Make the call again.";
      throw new CountersignError("not_found", message);
    }
    const name = file.name ?? madeUpName(input.fileId, file.bytes, file.contentType, false);
    return new File([file.bytes], name, { type: file.contentType });
  });
