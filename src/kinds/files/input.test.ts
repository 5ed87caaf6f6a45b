import { expect, test } from "vitest";
import { toInput } from "../postgres/schemas.ts";
import { fileSchema } from "./inline.ts";
import { listFiles, withFilesAsSent, withFilesInline } from "./input.ts";
import { madeUpName, refuseFileName } from "./names.ts";
import { isFileSchema, withFilesShown } from "./schema.ts";

const url = "https://countersign.test/api/v1/orgs/org_1/files/file_1";
const handle = { url, name: "a.pdf", contentType: "application/pdf", size: 3 };
const own = new Map([
  ["file_1", { bytes: Buffer.from([0xfb, 0xff, 0]), name: "a.pdf", contentType: "application/pdf" }],
]);
const whole = { filename: "a.pdf", contentType: "application/pdf", base64: "+/8A" };

const schemaOf = (x, more) => ({ type: "object", properties: { x }, ...more });
const sent = (place, x, more) => {
  const schema = schemaOf(place, more);
  return withFilesAsSent(schema, withFilesInline(schema, { x }, own)).x;
};

test.each([
  ["a handle", handle],
  ["its URL", url],
  ["its URL at an earlier address", ` ${url.replace("countersign", "old")}\n`],
  ["only its url field", { url }],
  ["an API's output", { file: handle }],
  ["an MCP server's image", { type: "image", mimeType: "application/pdf", file: handle }],
  ["an MCP server's resource", { type: "resource", resource: { uri: "file:///a.pdf", file: handle } }],
  ["a handle with a false size", { ...handle, size: 1 }],
  ["a data: URL", { url: "data:application/pdf;base64,+/8A", filename: "a.pdf" }],
  ["bytes with a name", { base64: "+/8A", name: "a.pdf", contentType: "application/pdf" }],
])("%s stands for the file's bytes", (_way, given) => expect(sent(fileSchema, given)).toEqual(whole));

test("a caller can give a file another name and type", () => {
  const renamed = { ...whole, filename: "b.bin", contentType: "image/png" };
  for (const given of [
    { ...handle, name: "b.bin" },
    { ...handle, filename: "b.bin" },
    { file: handle, filename: "b.bin" },
  ])
    expect(sent(fileSchema, { ...given, contentType: "image/png" })).toEqual(renamed);
});

test.each([
  [{ type: "string", format: "byte" }, "+/8A"],
  [{ type: ["string", "null"], contentEncoding: "base64" }, "+/8A"],
  [{ type: "string", contentEncoding: "base64url" }, "-_8A"],
  [{ anyOf: [{ $ref: "#/$defs/Bytes" }, { type: "null" }] }, "+/8A"],
  [toInput({ name: "bytea", label: "bytea", category: "U" }), "\\xfbff00"],
])("an input that is %j takes a file as a string, which its approver can open", (place, text) => {
  const $defs = { Bytes: { type: "string", format: "byte" } };
  for (const given of [handle, url, whole, text]) expect(sent(place, given, { $defs })).toBe(text);
  expect(listFiles(schemaOf(place, { $defs }), { x: text })).toMatchObject([{ at: ["x"], name: "x", size: 3 }]);
});

test.each([
  [{ type: "string" }, url, "x: is not described as a file"],
  [{ type: "string", format: "binary" }, handle, "x: is not described as a file"],
  [{}, { deep: [{ file: handle }] }, "x.deep.0.file: is not described as a file"],
  [{ type: "array", items: fileSchema }, handle, "x: takes a list"],
  [fileSchema, { url: "https://elsewhere.test/a.pdf" }, "x: is not a file from one of your own calls"],
  [fileSchema, url.replace("file_1", "file_2"), "x: is not a file from one of your own calls"],
  [fileSchema, { ...handle, base64: "AA==" }, "x: needs either url or base64"],
])("at %j, %j is refused", (place, given, message) => expect(() => sent(place, given)).toThrow(message));

test("text that mentions a file, and an object that only looks like one, are sent as they are", () => {
  for (const given of [`See ${url}`, { url: "https://elsewhere.test/a.pdf", name: "a.pdf" }, { base64: "AA==" }])
    expect(sent({}, given)).toEqual(given);
  expect(sent(fileSchema, "a;b")).toBe("a;b");
});

test("callers are shown which inputs take a file, and a schema with none is left as it is", () => {
  const plain = schemaOf({ type: "string", default: { format: "text" } });
  expect(withFilesShown(plain)).toBe(plain);
  const { x } = withFilesShown(schemaOf({ type: "array", items: { ...fileSchema, description: "Scans" } })).properties;
  expect([x.items.description, x.items.anyOf.map(isFileSchema)]).toEqual(["Scans", [true, false]]);
});

test("a name or path is refused as a file's contents, and a text that mentions one is not", () => {
  for (const text of ["inv.pdf", "/tmp/in/März 2026.XLSX", "C:\\Scans\\a.png", "file:///a.csv", "./notes.md"])
    expect(() => refuseFileName(text, "x"), text).toThrow("x: is only a file's name or path");
  const prose = "The total is in the attached invoice.pdf";
  for (const text of ["", "a.pdf\n", "id,a.pdf", "logo=a.png", "example.org", "1.50", "https://a.test/a.pdf", prose])
    expect(() => refuseFileName(text, "x"), text).not.toThrow();
});

test.each([
  ["file", "%PDF-1.7", "application/octet-stream", false, "file.pdf"],
  ["files[]", "a;b", "Text/CSV; charset=utf-8", true, "files.csv"],
  ["note", "Paid", "application/octet-stream", true, "note.txt"],
  ["meta.json", "{}", "application/json", true, "meta.json"],
  ["blob", "\0", "application/octet-stream", false, "blob"],
])("an unnamed %s of %j as %s is named after its type", (input, text, type, isText, name) =>
  expect(madeUpName(input, Buffer.from(text), type, isText)).toBe(name),
);
