// Generates and edits images with OpenAI, or with any server that has the same API.

import { z } from "zod";
import { CountersignError } from "../../../platform/errors.ts";
import { text } from "../../../platform/input.ts";
import { keptFile } from "../../files/handles.ts";
import { fileInput, multipartForm } from "../files.ts";
import type { Integration } from "../integration.ts";
import { methodsFor, type Sent } from "../method.ts";
import type { Answer } from "../provider.ts";
import { counted, toFacts } from "../wording.ts";
import { RESPONSE_MB, RESULT_PIXELS, RESULTS, SOURCES, TIMEOUT_SECONDS } from "./limits.ts";
import { openSources } from "./sources.ts";

const settings = z.strictObject({
  // The API's default model has been shut down, so every request names a model.
  model: text(200)
    .trim()
    .min(1)
    .default("gpt-image-2")
    .meta({ title: "Image model", description: "As the provider names it" }),
});
const { read, write } = methodsFor(settings);

const imageInput = z.strictObject({
  prompt: text(32_000).min(1),
  count: z.int().min(1).max(RESULTS).default(1),
  size: z
    .string()
    .regex(/^(auto|[1-9]\d{2,3}x[1-9]\d{2,3})$/, "must be auto, or such as 1024x1024")
    .optional(),
  quality: z.enum(["auto", "low", "medium", "high"]).optional(),
  format: z.enum(["png", "jpeg", "webp"]).default("png"),
  background: z.enum(["auto", "opaque", "transparent"]).optional(),
});

/** Refuses a size whose results would be charged for and then be too large to keep. */
function checkResultsFit(count: number, size = "auto"): void {
  const [width = 0, height = 0] = size.split("x").map(Number);
  if (count * width * height > RESULT_PIXELS) {
    const message = `${counted(count, "image")} of ${size} could be too large to keep. Ask for fewer or smaller images.`;
    throw new CountersignError("limit_exceeded", message);
  }
}

function planParts({ prompt, count, size, quality, format, background }: z.infer<typeof imageInput>, model: string) {
  checkResultsFit(count, size);
  const fields = Object.entries({ model, prompt, n: count, size, quality, output_format: format, background });
  return {
    body: Object.fromEntries(fields.filter(([, value]) => value !== undefined)),
    facts: toFacts({ Prompt: prompt, Size: size, Quality: quality, Format: format, Background: background }),
    seen: { format },
    seconds: TIMEOUT_SECONDS,
    images: counted(count, "image"),
  };
}

const seen = z.object({ format: z.string() });
const imageResponse = z.object({
  data: z.array(z.object({ b64_json: z.base64() })).min(1),
  output_format: imageInput.shape.format.unwrap().optional().catch(undefined),
  usage: z.object({ total_tokens: z.number() }).optional().catch(undefined),
});

// The API cannot list past results, so a lost response cannot be checked, and the write stays unknown.
const imageWrite = {
  class: "low",
  responseMb: RESPONSE_MB,
  seen,
  output: z.object({ images: z.array(keptFile), tokens: z.number().nullable() }),
  async result({ json }: Answer, { keepFile, seen: { format: wanted } }: Sent<unknown, z.infer<typeof seen>>) {
    const { data, output_format: format = wanted, usage } = imageResponse.parse(json);
    const keep = ({ b64_json }: (typeof data)[number], index: number) =>
      keepFile(Buffer.from(b64_json, "base64"), `image/${format}`, `image-${index + 1}.${format}`);
    return { images: await Array.fromAsync(data, keep), tokens: usage?.total_tokens ?? null };
  },
} as const;

const generate = write({
  ...imageWrite,
  summary: "Generate images from a prompt",
  description: "The provider charges for each. The write's output links to the files.",
  input: imageInput,
  async plan(input, { settings: { model } }) {
    const { body, images, ...plan } = planParts(input, model);
    const step = { method: "POST", path: "/images/generations", json: body };
    return { ...plan, sentence: `Generate ${images} with ${model}`, steps: [step] };
  },
});

const edit = write({
  ...imageWrite,
  summary: "Edit images by a prompt",
  description: "The images are sent to the provider, which charges for each result.",
  input: imageInput.extend({
    images: z.array(fileInput).min(1).max(SOURCES.count),
    mask: fileInput.optional().describe("A PNG whose transparent parts are to be changed"),
  }),
  async plan(input, context) {
    const { model } = context.settings;
    const { body, images, ...plan } = planParts(input, model);
    const content = multipartForm(body, await openSources(input.images, input.mask, context));
    const sentence = `Make ${images} with ${model}, by editing ${input.images.length} that it is sent`;
    return { ...plan, sentence, steps: [{ method: "POST", path: "/images/edits", content }] };
  },
});

const models = z.object({ data: z.array(z.object({ id: z.string() })) });

const listModels = read({
  summary: "List the models that the key may use",
  input: z.strictObject({}),
  output: z.object({ models: z.array(z.string()) }),
  run: async (_input, { look }) => ({
    models: models.parse((await look({ path: "/models" })).json).data.map(({ id }) => id),
  }),
});

export const images: Integration = {
  title: "Images",
  summary: "Generate and edit images with OpenAI, or any server with the same API.",
  manual:
    "generate and edit are writes, because the provider charges for them. A sent write's output links to the files: fetch a file with your token, or pass it unchanged to edit or to another built-in. edit takes PNG, JPEG and WebP images, and a PNG as its mask. A write that ends unknown may have been charged, so do not retry it unless asked.",
  address: "https://api.openai.com/v1",
  isAt: ({ hostname }) => hostname === "api.openai.com",
  credentialHelp: "An API key that may list models and make images.",
  settings,
  async account({ look, settings: given }) {
    const { model } = settings.parse(given);
    const { data } = models.parse((await look({ path: "/models" })).json);
    // The API has no call that identifies the account.
    return `A key that ${data.some(({ id }) => id === model) ? "can use" : "does not list"} ${model}`;
  },
  methods: { generate, edit, listModels },
  routes: [
    { match: "POST /images/generations", method: "generate" },
    { match: "POST /images/edits", method: "edit" },
    { match: "GET /models", method: "listModels" },
  ],
};
