// Shows a file that a write would send by its name, type and size, and never as its bytes.
import type { Write } from "../api.ts";
import { appendKey, isObject, type JsonObject, pathOfKeys, splitPath, stepToKey } from "../json.ts";
import { useOrg } from "../shell/org.ts";
import { Exact } from "../ui/values.tsx";

type ListedFile = NonNullable<Write["files"]>[number];

/** Whether a write is cut so short that it can be approved only on its own page. A file that is cut can still be opened. */
export const hidesValues = ({ abridged, onlyFilesAbridged }: Write): boolean => abridged === true && !onlyFilesAbridged;

/** An encoded string this short may be a key or a checksum, which an approver needs to read. */
const LONGEST_READABLE = 200;

/** Returns the input with each file's name in place of its bytes. A file that was given as a string stays readable. */
export function withFileNames(input: JsonObject, files: ListedFile[]): JsonObject {
  const names = new Map(
    files.filter(({ isText }) => !isText).map(({ at, name }) => [pathOfKeys(splitPath(at).map(stepToKey)), name]),
  );
  function visit(value: unknown, path: string): unknown {
    const name = names.get(path);
    if (name !== undefined) return typeof value === "string" && value.length <= LONGEST_READABLE ? value : name;
    if (Array.isArray(value)) return value.map((item, index) => visit(item, appendKey(path, String(index))));
    return isObject(value) ? visitMembers(value, path) : value;
  }
  const visitMembers = (object: JsonObject, path: string) =>
    Object.fromEntries(Object.entries(object).map(([key, member]) => [key, visit(member, appendKey(path, key))]));
  return files.length > 0 ? visitMembers(input, "") : input;
}

/** Says that a string is a whole file, since it could pass for a file's name. */
export const textFileLabel = ({ size }: ListedFile): string =>
  `A file of ${size.toLocaleString("en")} bytes, whose contents are this text:`;

/** The server sends the file as a download, so a web page or an SVG never runs on Countersign's origin. */
export function FileLink({ file, writeId }: { file: Omit<ListedFile, "at">; writeId: string | undefined }) {
  const { org } = useOrg();
  return (
    <>
      <a href={writeId && `/api/v1/orgs/${org}/writes/${writeId}/files/${file.digest}`} className="link">
        <Exact text={file.name} />
      </a>{" "}
      <span className="text-muted">
        {file.contentType}, {file.size.toLocaleString("en")} bytes
      </span>
    </>
  );
}
