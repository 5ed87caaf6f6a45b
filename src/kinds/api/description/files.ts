// Gathers the files that a description refers to, and rewrites each `$ref` to name its file in full.
import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { CountersignError, messageOf } from "../../../platform/errors.ts";
import type { JsonObject } from "../../../platform/json.ts";
import { type Limits, megabytes } from "../../../platform/limits.ts";
import { tooLarge } from "../../../platform/streams.ts";
import { type Parsed, parseFile } from "./parse.ts";
import { type Description, descriptionOf, splitReference } from "./references.ts";

const MAX_FILES = 5000;
const AT_ONCE = 8;

export interface SourceFile {
  text: string;
  /** A URL, or a path. What the file refers to is relative to this. */
  location: string;
}

/** A file as it arrived, in UTF-8. A large one goes to a worker like this, because bytes move there without a copy. */
export interface RawFile {
  bytes: Uint8Array;
  location: string;
}

export const decoded = (file: SourceFile | RawFile): SourceFile =>
  "text" in file ? file : { text: new TextDecoder().decode(file.bytes), location: file.location };

export interface Loader {
  load(location: string, referrer: string): Promise<SourceFile>;
  onProgress(step: string): void;
}

export const isUrl = (location: string): boolean => /^[a-z][a-z\d+.-]+:/i.test(location);

/** From a URL, everything is a URL: no reference leads from a fetched file to a path. */
function locate(target: string, from: string): string {
  if (isUrl(target) || isUrl(from))
    return URL.parse(target, isUrl(from) ? from : undefined)?.href ?? `invalid:${target}`;
  return posix.join(posix.dirname(from), percentDecode(target).replaceAll("\\", "/"));
}

export async function gatherFiles(
  root: Parsed & { value: JsonObject; location: string },
  { load, onProgress }: Loader,
  limits: Limits,
): Promise<Description> {
  const description = descriptionOf(root.value, root.anchors);
  const wanted: { location: string; referrer: string }[] = [];
  let { size } = root;

  function link({ referrers }: Parsed, key: string, from: string) {
    for (const node of referrers) {
      const [target, fragment] = splitReference(String(node.$ref).trim());
      const located = target ? locate(target, from) : key;
      const location = located === root.location ? "" : located.replaceAll("#", "%23");
      node.$ref = `${location}#${fragment}`;
      if (description.files.has(location)) continue;
      description.files.set(location, "It was not reached.");
      wanted.push({ location, referrer: from });
    }
    if (description.files.size > MAX_FILES)
      throw new CountersignError("limit_exceeded", `The description refers to more than ${MAX_FILES} files.`);
  }

  async function read({ location, referrer }: (typeof wanted)[number]) {
    let file: SourceFile;
    let parsed: Parsed;
    try {
      file = await load(location, referrer);
      size += file.text.length;
      parsed = await parseFile(file.text, "The file", limits);
    } catch (error) {
      description.files.set(location, messageOf(error));
      return;
    }
    description.files.set(location, parsed);
    link(parsed, location, file.location);
  }

  link(root, "", root.location);
  while (wanted.length > 0) {
    onProgress(`Reading its files: ${description.files.size - wanted.length} of ${description.files.size}`);
    await Promise.all(wanted.splice(0, AT_ONCE).map(read));
    if (size > megabytes(limits.descriptionMb)) throw tooLarge("The description with its files", limits.descriptionMb);
  }
  return description;
}
