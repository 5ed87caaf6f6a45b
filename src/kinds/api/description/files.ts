// Loads the files that a description refers to, and rewrites each `$ref` to give its file's full location.
import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { CountersignError, messageOf } from "../../../platform/errors.ts";
import type { JsonObject } from "../../../platform/json.ts";
import { type Limits, megabytes } from "../../../platform/limits.ts";
import { tooLarge } from "../../../platform/streams.ts";
import { decodeText } from "../../../platform/text.ts";
import { type Parsed, parseFile } from "./parse.ts";
import { type Description, splitReference, toDescription } from "./references.ts";

const MAX_FILES = 5000;
const PARALLEL_LOADS = 8;

export interface SourceFile {
  text: string;
  /** A URL or a path. The file's own references are resolved against it. */
  location: string;
}

/** A file as bytes. Large files go to a worker in this form, because bytes can be transferred without a copy. */
export interface RawFile {
  bytes: Uint8Array;
  location: string;
}

export const toSourceFile = (file: SourceFile | RawFile): SourceFile =>
  "text" in file ? file : { text: decodeText(file.bytes), location: file.location };

export interface Loader {
  load(location: string, referrer: string): Promise<SourceFile>;
  onProgress(step: string): void;
}

export const isUrl = (location: string): boolean => /^[a-z][a-z\d+.-]+:/i.test(location);

/** Resolves a reference. In a fetched file the result is always a URL, so such a file cannot refer to a local path. */
function locate(target: string, from: string): string {
  if (isUrl(target) || isUrl(from))
    return URL.parse(target, isUrl(from) ? from : undefined)?.href ?? `invalid:${target}`;
  return posix.join(posix.dirname(from), percentDecode(target).replaceAll("\\", "/"));
}

/** Loads every file that the root refers to, directly or not. Records the reason for each that cannot be read. */
export async function gatherFiles(
  root: Parsed & { value: JsonObject; location: string },
  { load, onProgress }: Loader,
  limits: Limits,
): Promise<Description> {
  const description = toDescription(root.value, root.anchors);
  const queue: { location: string; referrer: string }[] = [];
  let { size } = root;

  function link({ referrers }: Parsed, key: string, from: string) {
    for (const node of referrers) {
      const [target, fragment] = splitReference(String(node.$ref).trim());
      const located = target ? locate(target, from) : key;
      const location = located === root.location ? "" : located.replaceAll("#", "%23");
      node.$ref = `${location}#${fragment}`;
      if (description.files.has(location)) continue;
      description.files.set(location, "It was not reached.");
      queue.push({ location, referrer: from });
    }
    if (description.files.size > MAX_FILES)
      throw new CountersignError("limit_exceeded", `The description refers to more than ${MAX_FILES} files.`);
  }

  async function read({ location, referrer }: (typeof queue)[number]) {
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
  while (queue.length > 0) {
    onProgress(`Reading its files: ${description.files.size - queue.length} of ${description.files.size}`);
    await Promise.all(queue.splice(0, PARALLEL_LOADS).map(read));
    if (size > megabytes(limits.descriptionMb)) throw tooLarge("The description with its files", limits.descriptionMb);
  }
  return description;
}
