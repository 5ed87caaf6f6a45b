// The files that a write sends. Their bytes are in the write's own contents, so they last as long as those do.
import { eraseFiles, findFile } from "../files/files.ts";
import { withTrueType } from "../kinds/builtins/file-types.ts";
import { findFileInInput } from "../kinds/builtins/find-file.ts";
import { fileIdsIn } from "../kinds/files/handles.ts";
import { bytesOfListed } from "../kinds/files/input.ts";
import { connectorOf } from "../kinds/registry.ts";
import { planOf } from "../kinds/requests.ts";
import { CountersignError } from "../platform/errors.ts";
import { valueAtKeys } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import type { WriteServices } from "./services.ts";
import { resultOf } from "./store/attempts.ts";
import { loadContents, openShownContents } from "./store/contents.ts";
import type { Write, WriteContents } from "./write.ts";

type Services = Pick<WriteServices, "store" | "secrets" | "snapshots">;

async function findInContents(
  { store, secrets, snapshots }: Services,
  write: Write,
  contents: WriteContents,
  digest: string,
) {
  const given = contents.files?.find((each) => each.digest === digest);
  const bytes = given && bytesOfListed(given, valueAtKeys(contents.input, given.at.map(String)));
  const planned = planOf(contents.request)?.files.find((each) => each.digest === digest);
  // A device opens a file by its name, which an input may have left without an extension.
  if (!planned) return given && bytes && withTrueType({ ...given, bytes });
  const connection = (await snapshots.current(write.orgId)).connectionsById.get(write.connectionId);
  const found =
    bytes ??
    (await findFileInInput(contents.input, digest, (id) => findFile(store.db, secrets, write, id))) ??
    (await (connection && connectorOf(connection).guards)?.findFile(contents.request, digest));
  return found && { ...planned, bytes: found };
}

/** Returns one of the files that a write would send, so that an approver can open it. */
export async function getFileOfWrite(services: Services, write: Write, digest: string): Promise<File> {
  const contents = write.erasedAt === null && (await loadContents(services.store.db, services.secrets, write));
  const file = contents && (await findInContents(services, write, contents, digest));
  if (file) return new File([new Uint8Array(file.bytes)], file.name, { type: file.contentType });
  throw new CountersignError("not_found", "This write has no such file, or the file has expired or been erased.");
}

type Erased = Pick<Write, "id" | "orgId" | "callerKey" | "sealedContents" | "sealedResult" | "updatedAt">;

/** Deletes the caller's stored copies of the files that a write sent or was answered with. */
export async function eraseFilesOfWrite(tx: Db, secrets: Secrets, write: Erased): Promise<void> {
  const { input, files = [] } = openShownContents(secrets, write);
  const ids = fileIdsIn([input, resultOf(secrets, write)]);
  await eraseFiles(tx, secrets, write, { ids, digests: files.map(({ digest }) => digest), until: write.updatedAt });
}
