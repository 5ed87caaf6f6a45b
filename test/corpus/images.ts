import { images as integration } from "../../src/kinds/builtins/images/images.ts";
import { PIXELS } from "../support/image-server.ts";

const picture = { base64: PIXELS.toString("base64"), filename: "fox.png", contentType: "image/png" };
const wishes = { count: 2, size: "1536x1024", quality: "high", format: "webp", background: "transparent" };

export const images = {
  integration,
  file: "openai-openapi.yaml.gz",
  answer: () => ({ status: 200, body: { data: [{ id: "gpt-image-2", b64_json: picture.base64 }] } }),
  calls: [
    ["listModels", {}],
    ["generate", { prompt: "A fox" }],
    ["generate", { prompt: "A fox", ...wishes }],
    ["edit", { prompt: "Bluer", images: [picture], mask: picture, ...wishes }],
    ["edit", { prompt: "Together", images: [picture, picture] }],
  ],
  departures: [[/edits .* required property 'image'/, "Several images go as image[], as in its own examples."]],
};
