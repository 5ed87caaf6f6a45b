// Stands in for OpenAI's image API, as its description has it. It refuses a file by its declared type, as OpenAI does.
import { crc32, deflateSync } from "node:zlib";
import { json, startSystem } from "./system.ts";

export const IMAGE_KEY = "sk-the-image-key-71c2";

function chunk(type, data) {
  const [length, sum, named] = [Buffer.alloc(4), Buffer.alloc(4), Buffer.concat([Buffer.from(type), data])];
  length.writeUInt32BE(data.length);
  sum.writeUInt32BE(crc32(named));
  return Buffer.concat([length, named, sum]);
}

/** A transparent PNG with no compression, which is as large as a PNG of its size can be. */
export function pngOf(width, height) {
  const header = Buffer.from([0, 0, width >> 8, width, 0, 0, height >> 8, height, 8, 6, 0, 0, 0]);
  const rows = deflateSync(Buffer.alloc(height * (1 + width * 4)), { level: 0 });
  const chunks = [chunk("IHDR", header), chunk("IDAT", rows), chunk("IEND", Buffer.alloc(0))];
  return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), ...chunks]);
}

export const PIXELS = pngOf(1, 1);

/** The field, name and declared type of each file in a multipart body. */
export const filePartsOf = (body) =>
  [...body.matchAll(/; name="([^"]+)"; filename="([^"]*)"\r\nContent-Type: (.*)\r\n/g)].map((found) => found.slice(1));

function refusalOf(body) {
  const [param, , type] = filePartsOf(body).find((part) => !/^image\/(png|jpeg|webp)$/.test(part[2])) ?? [];
  const message = `Invalid file '${param}': unsupported mimetype ('${type}').`;
  return param && { message, type: "invalid_request_error", param, code: "unsupported_file_mimetype" };
}

export async function startImageServer() {
  const system = await startSystem();
  system.answer = ({ url, headers, body }, response) => {
    if (headers.authorization !== `Bearer ${IMAGE_KEY}`)
      return json(response, 401, { error: { message: `Incorrect API key provided: ${headers.authorization}` } });
    if (url === "/v1/models") return json(response, 200, { object: "list", data: [{ id: "gpt-image-2" }] });
    const error = refusalOf(body);
    if (error) return json(response, 400, { error });
    const formField = (name) => new RegExp(`name="${name}"\r\n\r\n(.*)`).exec(body)?.[1];
    const { n = 1, size } = url.endsWith("/generations")
      ? JSON.parse(body)
      : { n: formField("n"), size: formField("size") };
    const image = /^\d/.test(size) ? pngOf(...size.split("x").map(Number)) : PIXELS;
    const data = Array(Number(n)).fill({ b64_json: image.toString("base64") });
    json(response, 200, { created: 1, data, usage: { total_tokens: 40 } });
  };
  const connection = { kind: "images", address: `${system.url}/v1`, credential: { type: "bearer", token: IMAGE_KEY } };
  return Object.assign(system, { connection });
}
