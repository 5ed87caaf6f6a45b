// The files in a call's input, for every kind of connection. A handle is replaced by its bytes before a grant's terms and
// the schema see the input, and anywhere else it is refused. So its URL is never sent, and a stored write has all that it
// needs, however long it waits.
import { hash } from "node:crypto";
import { z } from "zod";
import { invalidField } from "../../platform/errors.ts";
import { pathOfKeys } from "../../platform/field-paths.ts";
import { asArray, asObject, isObject, type JsonObject, mapValues } from "../../platform/json.ts";
import { decodeXml } from "../../platform/text.ts";
import { charsetOf } from "../api/call.ts";
import { encodeText } from "../api/text-body.ts";
import { flatten, typesOf } from "../json-schema.ts";
import { fileIdOf, fileIdsIn, type OwnFiles, toInlineFile } from "./handles.ts";
import { ANY_BYTES, decodeFile, isBase64, isInlineFile } from "./inline.ts";
import { madeUpName } from "./names.ts";
import { type FileForm, fileFormOf, takesFiles } from "./schema.ts";

/** One place in an input, with the schemas that may apply to it. */
interface Place {
  at: (string | number)[];
  schemas: JsonObject[];
  form: FileForm | undefined;
}

const pathOf = ({ at }: Place) => pathOfKeys(at.map(String));

const ofItem = (schemas: JsonObject[], index: number) =>
  schemas.map((each) => asArray(each.prefixItems)[index] ?? each.items);
const ofMember = (schemas: JsonObject[], key: string) =>
  schemas.map((each) => asObject(each.properties)[key] ?? each.additionalProperties);

/** Whether the input at these keys takes nothing but a file. */
export function takesOnlyFileAt(schema: JsonObject, keys: string[]): boolean {
  const defs = asObject(schema.$defs);
  const inside = (outer: JsonObject[], key: string) =>
    flatten(/^\d+$/.test(key) ? ofItem(outer, Number(key)) : ofMember(outer, key), defs);
  const schemas = keys.reduce(inside, flatten([schema], defs));
  return [...schemas, ...inside(schemas, "0")].some((each) => fileFormOf(each) === "whole");
}

/** Copies an input. Where `replace` returns a value, that takes the place, and its members are not visited. */
function mapPlaces(schema: JsonObject, input: JsonObject, replace: (value: unknown, place: Place) => unknown) {
  const defs = asObject(schema.$defs);
  function visit(value: unknown, candidates: unknown[], at: Place["at"]): unknown {
    const schemas = flatten(candidates, defs);
    const replaced = replace(value, { at, schemas, form: schemas.map(fileFormOf).find(Boolean) });
    if (replaced !== undefined) return replaced;
    if (Array.isArray(value)) return value.map((item, index) => visit(item, ofItem(schemas, index), [...at, index]));
    return isObject(value)
      ? mapValues(value, (member, key) => visit(member, ofMember(schemas, key), [...at, key]))
      : value;
  }
  return asObject(visit(input, [schema], []));
}

function misplacedHandle(place: Place) {
  const advice = typesOf(place.schemas).includes("array")
    ? "takes a list, so put the file in one"
    : "is not described as a file, and a file's url is never sent. In code, pass await files.base64(file) or await files.text(file), whichever the system expects";
  return invalidField(pathOf(place), advice);
}

/** Returns the input with each file as `{base64, filename?, contentType?}`. Throws for a handle where no file goes. */
export function withFilesInline(schema: JsonObject, input: JsonObject, own: OwnFiles): JsonObject {
  if (!takesFiles(schema) && fileIdsIn(input).length === 0) return input;
  return mapPlaces(schema, input, (value, place) => {
    const file = place.form ? toInlineFile(value, pathOf(place), own) : value;
    if (place.form && isInlineFile(file)) return file;
    if (fileIdOf(value) ?? fileIdOf(asObject(value).url)) throw misplacedHandle(place);
    return undefined;
  });
}

type Encoders = Partial<Record<FileForm, (bytes: Buffer, place: Place) => string>>;

const ENCODERS: Encoders = {
  base64: (bytes) => bytes.toString("base64"),
  base64url: (bytes) => bytes.toString("base64url"),
  bytea: (bytes) => `\\x${bytes.toString("hex")}`,
};

const withStrings = (encoders: Encoders) => (schema: JsonObject, input: JsonObject) =>
  takesFiles(schema)
    ? mapPlaces(schema, input, (value, place) => {
        const encode = place.form && encoders[place.form];
        return encode && isInlineFile(value) ? encode(decodeFile(value, pathOf(place)).bytes, place) : undefined;
      })
    : input;

/** Returns the input from which the request is built. A file for a text body stays bytes, so that none of them changes. */
export const withFilesAsSent = withStrings(ENCODERS);

/**
 * Returns the input that the schema and a grant's terms judge: where they expect a string, a file is that string. Text is
 * decoded as the request declares it, whatever type the caller gave the file.
 */
export const withFilesAsDescribed = withStrings({
  ...ENCODERS,
  text: (bytes, { schemas }) => decodeXml(bytes, charsetOf(String(schemas[0]?.contentMediaType))),
});

/** Returns the input as it is for a system that ignores the encoding which a text file names for itself. */
export const withTextFilesAsUtf8 = withStrings({ ...ENCODERS, text: (bytes) => new TextDecoder().decode(bytes) });

export const listedFileSchema = z.object({
  name: z.string(),
  contentType: z.string(),
  size: z.number(),
  digest: z.string(),
  isText: z.literal(true).optional().describe("The string at its place in the input is the file's contents"),
});

/** A file in a write's input, as its approver is told of it. */
export type ListedFile = z.infer<typeof listedFileSchema> & Pick<Place, "at">;

/** Any further files of an input are shown as plain values. */
const MOST_LISTED = 100;
const LISTED_NAME_LENGTH = 1000;

/** A string in an encoding is a file's bytes too. A text body is not listed, since an approver reads it where it stands. */
function decodePlace(value: unknown, place: Place): ReturnType<typeof decodeFile> | undefined {
  const { form } = place;
  if (form && isInlineFile(value)) return isBase64(value.base64) ? decodeFile(value, pathOf(place)) : undefined;
  if (typeof value !== "string" || (value === "" && form !== "whole")) return undefined;
  if (form === "whole") return decodeFile(value, pathOf(place));
  if (form === "bytea") return value.startsWith("\\x") ? { bytes: Buffer.from(value.slice(2), "hex") } : undefined;
  return form?.startsWith("base64") && isBase64(value) ? { bytes: Buffer.from(value, "base64") } : undefined;
}

/** Lists the files of an input that has passed its checks. */
export function listFiles(
  schema: JsonObject,
  input: JsonObject,
  describedTypeAt?: (keys: string[]) => string | undefined,
): ListedFile[] {
  const files: ListedFile[] = [];
  if (!takesFiles(schema)) return files;
  mapPlaces(schema, input, (value, place) => {
    const decoded = files.length < MOST_LISTED ? decodePlace(value, place) : undefined;
    if (!decoded) return undefined;
    const { at } = place;
    const isText = place.form === "whole" && typeof value === "string";
    const contentType = decoded.contentType ?? describedTypeAt?.(at.map(String)) ?? ANY_BYTES;
    const bytes = isText ? encodeText(value, contentType, pathOf(place)) : decoded.bytes;
    const key = String(at.findLast((each) => typeof each === "string"));
    const name = (decoded.filename ?? madeUpName(key, bytes, contentType, isText)).slice(-LISTED_NAME_LENGTH);
    files.push({ at, name, contentType, size: bytes.length, digest: hash("sha256", bytes), ...(isText && { isText }) });
    return value;
  });
  return files;
}

/** Returns the bytes of a listed file, from the value at its place. */
export function bytesOfListed({ isText, contentType }: ListedFile, value: unknown): Buffer {
  if (isText) return encodeText(String(value), contentType, "file");
  return typeof value === "string" && value.startsWith("\\x")
    ? Buffer.from(value.slice(2), "hex")
    : Buffer.from(String(isInlineFile(value) ? value.base64 : value), "base64");
}
