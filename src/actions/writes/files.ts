import { z } from "zod";
import { findFile } from "../../files/files.ts";
import { fileInput, openFile } from "../../kinds/builtins/files.ts";
import { connectors } from "../../kinds/registry.ts";
import { CountersignError } from "../../platform/errors.ts";
import { id } from "../../platform/input.ts";
import { openContents } from "../../writes/contents.ts";
import { getWrite } from "../../writes/queries.ts";
import { personOrgAction } from "../action.ts";
import { inWrite } from "./view.ts";

function filesIn(value: unknown): z.infer<typeof fileInput>[] {
  if (typeof value !== "object" || value === null) return [];
  const { data } = fileInput.safeParse(value);
  return data ? [data] : Object.values(value).flatMap(filesIn);
}

const noSuchFile = () =>
  new CountersignError("not_found", "This write has no such file, or the file has expired or been erased.");

export const file = personOrgAction({
  method: "GET",
  path: "/writes/{writeId}/files/{digest}",
  summary: "Fetch a file that a built-in's write would send",
  ability: "decide",
})
  .input(inWrite.extend({ digest: id }))
  .output(z.file())
  .handler(async ({ context: { gate, org }, input: { writeId, digest } }) => {
    const write = await getWrite(gate.store.db, { orgId: org.id }, writeId);
    if (write.erasedAt !== null) throw noSuchFile();
    const { request, input } = openContents(gate.secrets, write);
    const listed = "plan" in request && request.plan.files.find((each) => each.digest === digest);
    if (!listed) throw noSuchFile();
    const asFile = (bytes: Buffer) => new File([new Uint8Array(bytes)], listed.name, { type: listed.contentType });
    const find = (fileId: string) => findFile(gate.store.db, gate.secrets, org.id, fileId);
    for (const given of filesIn(input)) {
      const opened = await openFile(find, given).catch(() => undefined);
      if (opened?.digest === digest) return asFile(opened.bytes);
    }
    const connection = (await gate.snapshots.current(org.id)).connectionsById.get(write.connectionId);
    const carried = connection && (await connectors[connection.kind].filesIn?.(request));
    const found = carried?.find((each) => each.digest === digest);
    if (!found) throw noSuchFile();
    return asFile(found.bytes);
  });
