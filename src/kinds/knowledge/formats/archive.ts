// Opens the ZIP archive that a Word or Excel file is, and finds its parts (ECMA-376, Part 2).
import { posix } from "node:path";
import { unzipSync } from "fflate";
import { megabytes } from "../../../platform/limits.ts";
import { decodeXml } from "../../../platform/text.ts";
import { badFile } from "../document.ts";
import { childrenOf, type Element, parseMarkup } from "./markup.ts";

export interface Relationship {
  id: string;
  /** The last segment of the type's URL, such as `styles`. */
  type: string;
  path: string;
}

export interface Archive {
  /** The files' names, in lower case. */
  names: string[];
  /** The path of the document or workbook itself. */
  mainPath: string | undefined;
  /** Throws if the XML, unpacked, would pass the limit. */
  checkSize(limitMb: number): void;
  bytes(path: string): Buffer | undefined;
  /** Returns the name and the bytes of every XML part. */
  xmlParts(): [name: string, content: Buffer][];
  /** Returns the root element of an XML part. */
  xml(path: string | undefined): Element | undefined;
  relationships(path: string): Relationship[];
}

const isXml = (name: string) => /\.(xml|rels)$/i.test(name);

export const damagedArchive = (program: string) =>
  badFile("damaged", `This ${program} file is damaged or cut short. Save it again, and upload that.`);

/** `program` names the kind of file in the error for a damaged one. */
export function openArchive(zip: Buffer, program: string): Archive {
  function unzip(filter: (file: { name: string; originalSize: number }) => boolean): [string, Buffer][] {
    try {
      const files = Object.entries(unzipSync(zip, { filter }));
      return files.map(([name, content]) => [name, Buffer.from(content.buffer, content.byteOffset, content.length)]);
    } catch {
      throw damagedArchive(program);
    }
  }
  const keyOf = (name: string) => name.replaceAll("\\", "/").toLowerCase();
  const sizes = new Map<string, number>();
  unzip(({ name, originalSize }) => !sizes.set(keyOf(name), originalSize));

  const bytes = (path: string) => unzip(({ name }) => keyOf(name) === keyOf(path))[0]?.[1];
  function xml(path: string | undefined) {
    const found = path && bytes(path);
    return found ? childrenOf(parseMarkup(decodeXml(found), "xml"))[0] : undefined;
  }
  function relationships(path: string) {
    const { dir, base } = posix.parse(path);
    return childrenOf(xml(posix.join(dir, "_rels", `${base}.rels`))).map(
      ({ attributes: { Id = "", Type = "", Target = "" } }) => ({
        id: Id,
        type: posix.basename(Type),
        path: posix.resolve("/", dir, Target).slice(1),
      }),
    );
  }
  return {
    names: [...sizes.keys()],
    get mainPath() {
      return relationships("").find(({ type }) => type === "officeDocument")?.path;
    },
    checkSize(limitMb) {
      // An archive that understates its sizes is stopped by the thread's memory limit instead.
      const size = sizes.entries().reduce((sum, [name, each]) => (isXml(name) ? sum + each : sum), 0);
      if (size <= megabytes(limitMb)) return;
      throw badFile(
        "too_large_unpacked",
        `This file unpacks to more than ${limitMb} MB, as a compression bomb would. If it is a real document, split it.`,
      );
    },
    bytes,
    xmlParts: () => unzip(({ name }) => isXml(name)),
    xml,
    relationships,
  };
}
