import { CountersignError } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { megabytes } from "../../platform/limits.ts";
import { tooLarge } from "../../platform/streams.ts";
import type { DescriptionSource, Listing, Target } from "../connector.ts";
import { listOperations } from "./description/list.ts";
import { readDescription } from "./description/read.ts";
import { diagnose } from "./diagnosis.ts";
import { exchange } from "./exchange.ts";
import { textOf } from "./response.ts";

const USUAL_PATHS = [
  "/openapi.json",
  "/openapi.yaml",
  "/openapi.yml",
  "/swagger.json",
  "/swagger.yaml",
  "/swagger.v1.json",
  "/v3/api-docs",
  "/v2/api-docs",
  "/api-docs",
  "/swagger/v1/swagger.json",
  "/api/openapi.json",
  "/api/v1/openapi.json",
  "/docs/openapi.json",
  "/.well-known/openapi.json",
];

interface Found {
  description: JsonObject;
  url: string | null;
  served: boolean;
}

// A system may write the caller's key into its own description, as an example or a default.
const read = (text: string, { redact, limits }: Target) => readDescription(redact.text(text), limits);

async function fetchDescription(url: string, target: Target): Promise<Found> {
  const request = { method: "GET", url, headers: { accept: "application/json, application/yaml, */*;q=0.5" } };
  const result = await exchange(request, target, { writes: false, limitMb: target.limits.descriptionMb });
  const { redact } = target;
  if (result.ended !== "answered")
    throw new CountersignError(result.error.code, redact.text(result.error.message), result.error.data);
  const { status } = result.response;
  if (status !== 200) {
    const remedy =
      status === 404 || result.leftOrigin
        ? `It answered ${status}. Check the URL, or upload the file.`
        : diagnose(status, null).message;
    throw new CountersignError("upstream_failed", `No description came from ${redact.text(url)}. ${remedy}`, {
      status,
    });
  }
  return {
    description: await read(textOf(result.response), target),
    url: redact.text(url),
    served: !result.leftOrigin,
  };
}

async function searchForDescription(target: Target, lastUrl: string | null | undefined): Promise<Found> {
  const bases = [target.address, new URL(target.address).origin];
  const usual = bases.flatMap((base) => USUAL_PATHS.map((path) => base + path));
  const tried = [...new Set(lastUrl ? [lastUrl, ...usual] : usual)];
  let locked: CountersignError | undefined;
  for (const url of tried) {
    try {
      return await fetchDescription(url, target);
    } catch (error) {
      // Anything but "not here" would be the same at every other path.
      const answered =
        error instanceof CountersignError && (error.code === "invalid_description" || "status" in error.data);
      if (!answered) throw error;
      if (error.data.status === 401) locked ??= error;
    }
  }
  const advice =
    "No OpenAPI description is at the usual addresses. Give its URL, upload the file, or author operations yourself.";
  const aside = locked ? " Some addresses answered 401, so check the credential too." : "";
  throw new CountersignError("invalid_description", advice + aside, { tried });
}

async function findDescription(target: Target, { url, document, lastUrl }: DescriptionSource): Promise<Found> {
  if (url !== undefined) return fetchDescription(url, target);
  if (document === undefined) return searchForDescription(target, lastUrl);
  const { descriptionMb } = target.limits;
  if (Buffer.byteLength(document) > megabytes(descriptionMb)) throw tooLarge("The description", descriptionMb);
  return { description: await read(document, target), url: null, served: false };
}

export async function discover(target: Target, source: DescriptionSource): Promise<Listing> {
  const { description, url, served } = await findDescription(target, source);
  return { ...listOperations(description, target.destination, target.limits), url, served };
}
