import type { Target } from "../target.ts";
import { fileInput, openFile } from "./files.ts";

/** Searches a write's input, at any depth, for the file with this digest. A file that has expired is passed over. */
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
