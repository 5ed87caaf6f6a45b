// Stands in for OpenAI's image API, as its description has it.
import { json, startSystem } from "./system.ts";

export const PIXELS = Buffer.from("89504e470d0a1a0a00ff", "hex");
export const IMAGE_KEY = "sk-the-image-key-71c2";

export async function startImageServer() {
  const system = await startSystem();
  system.answer = ({ url, headers, body }, response) => {
    if (headers.authorization !== `Bearer ${IMAGE_KEY}`)
      return json(response, 401, { error: { message: `Incorrect API key provided: ${headers.authorization}` } });
    if (url === "/v1/models") return json(response, 200, { object: "list", data: [{ id: "gpt-image-2" }] });
    const count = url.endsWith("/generations") ? JSON.parse(body).n : 1;
    const data = Array.from({ length: count }, () => ({ b64_json: PIXELS.toString("base64") }));
    json(response, 200, { created: 1, data, usage: { total_tokens: 40 } });
  };
  const connection = { kind: "images", address: `${system.url}/v1`, credential: { type: "bearer", token: IMAGE_KEY } };
  return Object.assign(system, { connection });
}
