import mammoth from "mammoth";
import { megabytes } from "../../../platform/limits.ts";
import { badFile, type Extracted } from "../document.ts";
import { readHtml } from "./html.ts";

const damaged = () => badFile("damaged", "This Word file is damaged or cut short. Save it again as .docx.");

/** Lists the names and unpacked sizes in a ZIP file's central directory (APPNOTE.TXT, 4.3.12 and 4.3.16). */
function zipEntries(zip: Buffer): { name: string; size: number }[] {
  const end = zip.lastIndexOf("PK\x05\x06", undefined, "latin1");
  if (end < 0 || end + 22 > zip.length) throw damaged();
  const entries = [];
  let at = zip.readUInt32LE(end + 16);
  while (at + 46 <= end && zip.toString("latin1", at, at + 4) === "PK\x01\x02") {
    const nameEnd = at + 46 + zip.readUInt16LE(at + 28);
    entries.push({ name: zip.toString("utf8", at + 46, nameEnd), size: zip.readUInt32LE(at + 24) });
    at = nameEnd + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
  return entries;
}

/** In ZIP64, this placeholder means that the real size is stored elsewhere. */
const SIZE_ELSEWHERE = 0xffffffff;

export async function readWord(bytes: Buffer, limitMb: number): Promise<Extracted> {
  const entries = zipEntries(bytes);
  if (entries.length > 0 && !entries.some(({ name }) => name.startsWith("word/")))
    throw badFile("unknown_type", "This is an archive or another program's file. Export it as .docx or PDF.");
  // An archive that understates its sizes is stopped by the thread's memory limit instead.
  const parts = entries.filter(({ name, size }) => /\.(xml|rels)$/.test(name) && size !== SIZE_ELSEWHERE);
  if (parts.reduce((sum, { size }) => sum + size, 0) > megabytes(limitMb)) {
    throw badFile(
      "too_large_unpacked",
      `This file unpacks to more than ${limitMb} MB, as a compression bomb would. If it is a real document, split it.`,
    );
  }
  const options = {
    styleMap: ["p[style-name='Title'] => h1:fresh"],
    includeEmbeddedStyleMap: false,
    externalFileAccess: false,
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  };
  const { value } = await mammoth.convertToHtml({ buffer: bytes }, options).catch(() => Promise.reject(damaged()));
  return readHtml(value);
}
