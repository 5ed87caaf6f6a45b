// The types of the files that built-ins send, and the size of the images that they keep.
import { expect, test } from "vitest";
import { withBuiltIn, withGoogle } from "./support/built-in.ts";
import { partOf, startGmail } from "./support/gmail.ts";
import { filePartsOf, PIXELS, pngOf, startImageServer } from "./support/image-server.ts";
import { sharedProduct } from "./support/product.ts";
import { startSevdesk } from "./support/sevdesk-server.ts";
import { json } from "./support/system.ts";

const product = sharedProduct("sqlite");

const PNG = PIXELS.toString("base64");
const JPEG = btoa("\xff\xd8\xff\xe1\0\x10Exif\0\0");
const WEBP = btoa("RIFF\x1a\0\0\0WEBPVP8L");
const PDF = btoa("%PDF-1.7 a receipt");
const prompt = "Bluer";

async function withImages() {
  const system = await startImageServer();
  return { ...(await withBuiltIn(product, system.connection)), system };
}

test("an image goes with the type of its content, however it is given", async () => {
  const { act, call, approve, downloadFrom, system } = await withImages();
  const [kept] = (await act("generate", { prompt })).output.images;
  const longUrl = `data:image/png;base64,${pngOf(40, 40).toString("base64")}`;
  const cases = [
    [{ base64: PNG }, "file.png", "image/png"],
    [{ base64: JPEG, filename: "Scan 3.12.2026" }, "Scan 3.12.2026.jpeg", "image/jpeg"],
    [{ base64: JPEG, filename: "FOX.JPG", contentType: "image/jpg" }, "FOX.JPG", "image/jpeg"],
    [{ base64: WEBP, filename: "fox.png", contentType: "image/png" }, "fox.png.webp", "image/webp"],
    [{ base64: PNG, filename: "fox.png", contentType: "application/octet-stream" }, "fox.png", "image/png"],
    [{ base64: `data:image/jpeg;base64,${PNG}` }, "file.png", "image/png"],
    [{ url: longUrl }, "file.png", "image/png"],
    [{ url: kept.url, filename: "kept" }, "kept.png", "image/png"],
  ];
  const { status } = await act("edit", { prompt, images: cases.map(([image]) => image), mask: { base64: PNG } });
  expect([status, filePartsOf(system.writes().at(-1).body)]).toEqual([
    "sent",
    [...cases.map(([, ...sent]) => ["image[]", ...sent]), ["mask", "file.png", "image/png"]],
  ]);

  const write = await call("edit", { prompt, images: [{ url: longUrl }] });
  expect(write.request.plan.files).toMatchObject([{ name: "file.png", contentType: "image/png" }]);
  expect(await downloadFrom(write)).toEqual(pngOf(40, 40));
  expect((await approve(write)).status).toBe("sent");
});

test("a file that OpenAI would refuse is refused before anybody is asked", async () => {
  const { call, admin, base } = await withImages();
  const image = { base64: PNG };
  for (const [input, why] of [
    [
      { images: [image, { base64: btoa("a fox"), filename: "fox.png", contentType: "image/png" }] },
      "images.1: must be a PNG, JPEG or WebP",
    ],
    [{ images: [{ base64: "" }] }, "images.0: must be"],
    [{ images: [{ base64: btoa("GIF89a") }] }, "its content is image/gif"],
    [{ images: [{ base64: PDF }] }, "its content is application/pdf"],
    [{ images: [{ url: "data:image/svg+xml,<svg/>" }] }, "not in base64"],
    [{ images: [image], mask: { base64: JPEG } }, "mask: must be a PNG image"],
    [{ images: [image], mask: { base64: pngOf(1024, 1024).toString("base64") } }, "mask: must be smaller than 4 MB"],
  ])
    expect(await call("edit", { prompt, ...input })).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining(why),
    });
  expect((await admin.get(`${base}/writes`)).items).toEqual([]);
});

test("ten images of the largest size are kept, and more than could be kept is never asked for", async () => {
  const { act, call, download, system } = await withImages();
  const { status, output } = await act("generate", { prompt, count: 10, size: "3840x2160" });
  const largest = pngOf(3840, 2160);
  expect([status, output.images.map(({ size }) => size)]).toEqual(["sent", Array(10).fill(largest.length)]);
  expect((await download(output.images[9])).equals(largest)).toBe(true);

  expect((await call("generate", { prompt, count: 10, size: "4096x4096" })).code).toBe("limit_exceeded");
  expect((await call("edit", { prompt, images: output.images })).message).toContain("may total 100 MB");
  const edited = await act("edit", { prompt, images: [{ base64: PNG }], count: 10, size: "1024x1024" });
  expect([edited.output.images.length, system.writes().length]).toEqual([10, 2]);
}, 300_000);

test("an attachment goes with its true type, and keeps a name that its sender chose", async () => {
  const gmail = await startGmail();
  const { act, call } = await withGoogle(product, "gmail", gmail);
  const { id } = gmail.receive({ parts: [partOf("application/octet-stream", atob(PDF), "Rechnung")] });
  const cases = [
    [{ base64: PNG }, "file.png", "image/png"],
    [{ base64: JPEG, filename: "scan.pdf" }, "scan.pdf.jpeg", "image/jpeg"],
    [(await call("getAttachment", { messageId: id, partId: "0" })).output, "Rechnung.pdf", "application/pdf"],
    [{ url: `data:text/csv;base64,${btoa("a;b")}` }, "file.csv", "text/csv"],
    [{ base64: btoa("BMW;3"), filename: "cars.csv" }, "cars.csv", "text/csv"],
    [{ base64: btoa("all:"), filename: "Makefile", contentType: "text/plain" }, "Makefile", "text/plain"],
    [{ base64: btoa("PK\x03\x04"), filename: "a.xlsx" }, "a.xlsx", expect.stringContaining("spreadsheetml")],
  ];
  await act("send", { to: "ada@acme.example", subject: "Files", attachments: cases.map(([file]) => file) });
  expect(gmail.sent[0].attachments.map(({ filename, mimeType }) => [filename, mimeType])).toEqual(
    cases.map(([, ...sent]) => sent),
  );
});

test("a receipt goes with its true type, and a file that is no receipt is refused", async () => {
  const system = await startSevdesk();
  const { act } = await withBuiltIn(product, system.connection);
  for (const [file, ...sent] of [
    [{ base64: PDF }, "file.pdf", "application/pdf"],
    [{ base64: JPEG, filename: "Beleg", contentType: "application/pdf" }, "Beleg.jpeg", "image/jpeg"],
    [{ base64: btoa("<Invoice/>"), filename: "RE.xml" }, "RE.xml", "application/xml"],
  ]) {
    expect((await act("updateVoucher", { voucherId: 13, file })).status).toBe("sent");
    expect(filePartsOf(system.writes().at(-2).body)).toEqual([["file", ...sent]]);
  }
  const text = { base64: btoa("Paid"), filename: "note.txt" };
  expect((await act("updateVoucher", { voucherId: 13, file: text })).code).toBe("invalid_input");
});

test.each([
  [429, "failed"],
  [503, "unknown"],
])("a %i's Retry-After reaches the caller, and nothing is tried again", async (code, status) => {
  const { act, call, system } = await withImages();
  system.answer = (_request, response) => json(response.setHeader("retry-after", "17"), code, { error: {} });
  expect((await call("listModels")).data.retryAfterSeconds).toBe(17);
  expect(await act("generate", { prompt })).toMatchObject({ status, error: { data: { retryAfterSeconds: 17 } } });
  expect(system.writes()).toHaveLength(1);
});
