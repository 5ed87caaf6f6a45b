import { z } from "zod";
import { id } from "../../platform/input.ts";
import { getFileOfWrite } from "../../writes/files.ts";
import { getWrite } from "../../writes/store/queries.ts";
import { personOrgAction } from "../action.ts";
import { inWrite } from "./view.ts";

export const file = personOrgAction({
  method: "GET",
  path: "/writes/{writeId}/files/{digest}",
  summary: "Fetch a file that a built-in's write would send",
  ability: "decide",
})
  .input(inWrite.extend({ digest: id }))
  .output(z.file())
  .handler(async ({ context: { services, org }, input: { writeId, digest } }) =>
    getFileOfWrite(services, await getWrite(services.store.db, { orgId: org.id }, writeId), digest),
  );
