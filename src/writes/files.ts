import { findFile } from "../files/files.ts";
import { findFileInInput } from "../kinds/builtins/find-file.ts";
import { connectorOf } from "../kinds/registry.ts";
import { planOf } from "../kinds/requests.ts";
import { CountersignError } from "../platform/errors.ts";
import type { WriteServices } from "./services.ts";
import { loadContents } from "./store/contents.ts";
import type { Write } from "./write.ts";

/** Returns one of the files that a built-in's write would send, so that an approver can open it. */
export async function getFileOfWrite(
  { store, secrets, snapshots }: Pick<WriteServices, "store" | "secrets" | "snapshots">,
  write: Write,
  digest: string,
): Promise<File> {
  const contents = write.erasedAt === null ? await loadContents(store.db, secrets, write) : undefined;
  const listed = contents && planOf(contents.request)?.files.find((each) => each.digest === digest);
  const findKept = (fileId: string) => findFile(store.db, secrets, write.orgId, fileId);
  const connection = (await snapshots.current(write.orgId)).connectionsById.get(write.connectionId);
  const guards = connection && connectorOf(connection).guards;
  const bytes =
    listed &&
    ((await findFileInInput(contents.input, digest, findKept)) ?? (await guards?.findFile(contents.request, digest)));
  if (bytes) return new File([new Uint8Array(bytes)], listed.name, { type: listed.contentType });
  throw new CountersignError("not_found", "This write has no such file, or the file has expired or been erased.");
}
