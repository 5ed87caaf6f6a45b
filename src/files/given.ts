import { fileIdsIn, type OwnFiles, type StoredFile } from "../kinds/files/handles.ts";
import { CountersignError } from "../platform/errors.ts";
import { type Limits, megabytes } from "../platform/limits.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { type FileOwner, findFile } from "./files.ts";

/**
 * Loads the owner's files whose handles are in an input. It stops at one that is not found, for which the input will be
 * refused. A handle is short, so the limit on a request's size does not bound what it stands for, and this does.
 */
export async function loadGivenFiles(
  db: Db,
  { secrets, limits }: { secrets: Secrets; limits: Limits },
  owner: FileOwner,
  input: unknown,
): Promise<OwnFiles> {
  const files = new Map<string, StoredFile>();
  let total = 0;
  for (const id of fileIdsIn(input)) {
    const file = files.get(id) ?? (await findFile(db, secrets, owner, id));
    if (!file) break;
    total += file.bytes.length;
    if (total > megabytes(limits.callFilesMb))
      throw new CountersignError(
        "limit_exceeded",
        `The files of one call may total ${limits.callFilesMb} MB. Give fewer.`,
      );
    files.set(id, file);
  }
  return files;
}
