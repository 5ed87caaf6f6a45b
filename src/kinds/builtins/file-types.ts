// Providers and mail clients go by a file's declared type and its extension, which callers often omit or get wrong.

import { ANY_BYTES } from "../files/inline.ts";
import { type OpenedFile, UNNAMED } from "./files.ts";

/** The types that a file's first bytes prove. Other signatures are shared, as a ZIP's is with every Office file. */
const PROVABLE = ["image/png", "image/jpeg", "image/webp", "image/gif", "application/pdf"];

const EXTENSION = /\.[a-z][a-z0-9]{0,4}$/i;

/** Returns the type that these bytes prove, if they are a PNG, JPEG, WebP, GIF or PDF. */
export async function typeOfContent(bytes: Buffer): Promise<string | undefined> {
  const { filetypemime } = await import("magic-bytes.js");
  return filetypemime(bytes).find((type) => PROVABLE.includes(type));
}

/**
 * Gives a file the type that its content proves, or else the declared one, or else that of its name. The extension is
 * appended if the file has no name, or if its name lacks or contradicts the proven type.
 */
export async function withTrueType(file: OpenedFile): Promise<OpenedFile> {
  const { detectExtension, detectMimeType } = await import("nodemailer/lib/mime-funcs");
  const proven = await typeOfContent(file.bytes);
  const named = EXTENSION.test(file.name) ? detectMimeType(file.name) : undefined;
  const contentType = proven ?? (file.contentType === ANY_BYTES ? named : undefined) ?? file.contentType;
  const needsExtension = proven
    ? named === undefined || (named !== proven && PROVABLE.includes(named))
    : file.name === UNNAMED && contentType !== ANY_BYTES;
  return { ...file, contentType, name: needsExtension ? `${file.name}.${detectExtension(contentType)}` : file.name };
}
