// Providers and mail clients go by a file's declared type and its extension, which callers often omit or get wrong.

import { ANY_BYTES } from "../files/inline.ts";
import { PROVABLE, typeOfContent } from "../files/names.ts";
import { type OpenedFile, UNNAMED } from "./files.ts";

const EXTENSION = /\.[a-z][a-z0-9]{0,4}$/i;

/**
 * Gives a file the type that its content proves, or else the declared one, or else that of its name. The extension is
 * appended if the file has no name, or if its name lacks or contradicts the proven type.
 */
export async function withTrueType(file: OpenedFile): Promise<OpenedFile> {
  const { detectExtension, detectMimeType } = await import("nodemailer/lib/mime-funcs");
  const proven = typeOfContent(file.bytes);
  const named = EXTENSION.test(file.name) ? detectMimeType(file.name) : undefined;
  const contentType = proven ?? (file.contentType === ANY_BYTES ? named : undefined) ?? file.contentType;
  const needsExtension = proven
    ? named === undefined || (named !== proven && PROVABLE.includes(named))
    : file.name === UNNAMED && contentType !== ANY_BYTES;
  return { ...file, contentType, name: needsExtension ? `${file.name}.${detectExtension(contentType)}` : file.name };
}
