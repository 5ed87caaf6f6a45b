// Chooses how a request body is sent, from the media types that an operation accepts.
import { asObject, isObject, type JsonObject } from "../../../platform/json.ts";
import { flatten } from "../../json-schema.ts";
import { type Content, type FieldEncoding, HEADER_VALUE, isJsonMediaType, type Serialization } from "../call.ts";
import { isBinary, isTrue } from "./keywords.ts";
import { type Description, followOrSkip, Unsupported } from "./references.ts";

/** Reads a parameter's `style`, `explode` and `allowReserved`, applying OpenAPI's defaults. */
export function readStyle({ style: written, explode, allowReserved }: JsonObject, defaultStyle: string): Serialization {
  const style = typeof written === "string" ? written : defaultStyle;
  return {
    style,
    explode: explode === undefined || explode === null ? style === "form" || style === "cookie" : isTrue(explode),
    ...(isTrue(allowReserved) && { allowReserved: true }),
  };
}

/** The body formats, in order of preference. */
const FORMATS: Content["format"][] = ["json", "form", "multipart", "text", "binary"];

function bodyFormat(mediaType: string, schema: JsonObject): Content["format"] | undefined {
  if (/^application\/x-www-form-urlencoded/i.test(mediaType)) return "form";
  if (/^(multipart\/)?form-data/i.test(mediaType)) return "multipart";
  if (/^multipart\//i.test(mediaType) || !mediaType.includes("/") || !HEADER_VALUE.test(mediaType)) return undefined;
  if (isJsonMediaType(mediaType)) return "json";
  if (isBinary(schema)) return "binary";
  if (/^(\*|application)\/\*/.test(mediaType)) return "json";
  if (/^text\/[^*]|[/+-](xml|yaml|ndjson|jsonl|graphql|sql|jwt)\s*(;|$)/i.test(mediaType)) return "text";
  // An object in a format that we cannot encode, such as Protocol Buffers, must not be treated as a file.
  return schema.properties && /^application\/(?!octet-stream)/i.test(mediaType) ? undefined : "binary";
}

function fieldEncodings(encoding: unknown, format: Content["format"]): Record<string, FieldEncoding> {
  const fields = Object.entries(asObject(encoding)).map(([name, written]): [string, FieldEncoding] => {
    const field = asObject(written);
    if (["style", "explode", "allowReserved"].some((keyword) => keyword in field))
      return [name, { spelling: readStyle(field, "form") }];
    const { contentType } = field;
    if (typeof contentType !== "string") return [name, {}];
    const asJson = format === "form" && isJsonMediaType(contentType);
    return [name, asJson ? { spelling: { style: "json", explode: false } } : { contentType }];
  });
  return Object.fromEntries(fields);
}

/** Picks the best media type from an OpenAPI `content` map. Throws `Unsupported` if none can be sent. */
export function chooseContent(
  description: Description,
  offered: unknown,
): { content: Content; schema: unknown } | undefined {
  const options = Object.entries(asObject(offered))
    .filter(([mediaType]) => mediaType)
    .map(([mediaType, node]) => {
      const media = asObject(followOrSkip(description, node, "value"));
      const schema = isJsonMediaType(mediaType) ? {} : asObject(followOrSkip(description, media.schema, "value"));
      return { mediaType, media, format: bodyFormat(mediaType, schema), written: schema };
    });
  if (options.length === 0) return undefined;
  const [chosen] = [
    ...options.filter(({ mediaType, format }) => format && /^application\/json\s*(;|$)/i.test(mediaType)),
    ...FORMATS.flatMap((format) => options.filter((option) => option.format === format)),
  ];
  if (!chosen?.format) {
    const types = options.map(({ mediaType }) => mediaType).join(" or ");
    throw new Unsupported(
      `Its body is ${types}. Only JSON, form, multipart/form-data, text and file bodies can be sent.`,
    );
  }
  const { format, mediaType, media, written } = chosen;
  if (format === "json")
    return {
      content: { format, mediaType: mediaType.includes("*") ? "application/json" : mediaType },
      schema: media.schema,
    };
  if (format === "text" || format === "binary") {
    const schema = {
      type: format === "text" ? "string" : "file",
      format: written.format,
      description: written.description ?? `Sent as ${mediaType}`,
    };
    return { content: { format, mediaType }, schema };
  }
  const fields = fieldEncodings(media.encoding, format);
  const content = { format, mediaType: format === "form" ? mediaType : "multipart/form-data", fields };
  return { content, schema: { ...asObject(media.schema), type: "object" } };
}

/** Marks the fields of a multipart body that are files or lists of files. */
export function withFiles(content: Content, body: unknown, defs: JsonObject): Content {
  const fields = new Map(Object.entries(content.fields ?? {}));
  for (const [name, property] of flatten([body], defs).flatMap(({ properties }) =>
    Object.entries(asObject(properties)),
  )) {
    const parts = flatten([property], defs);
    const items = flatten(parts.map((part) => part.items).filter(isObject), defs);
    if ([...parts, ...items].some(isBinary)) fields.set(name, { ...fields.get(name), file: true });
  }
  return { ...content, fields: Object.fromEntries(fields) };
}
