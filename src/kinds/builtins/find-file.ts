import type { Target } from "../target.ts";
import { fileInput, openFile } from "./files.ts";

/** Searches an input for the file with this digest. This is for a write from an earlier release, which lists no places. */
export async function findFileInInput(
  value: unknown,
  digest: string,
  find: Target["findFile"],
): Promise<Buffer | undefined> {
  if (typeof value !== "object" || value === null) return undefined;
  const { data } = fileInput.safeParse(value);
  const opened = data && (await openFile(find, data).catch(() => undefined));
  if (data) return opened?.digest === digest ? opened.bytes : undefined;
  for (const inner of Object.values(value)) {
    const found = await findFileInInput(inner, digest, find);
    if (found) return found;
  }
  return undefined;
}
