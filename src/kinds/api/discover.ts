import { posix } from "node:path";
import { CountersignError } from "../../platform/errors.ts";
import { megabytes } from "../../platform/limits.ts";
import { tooLarge } from "../../platform/streams.ts";
import type { DescriptionSource, Listing } from "../definition.ts";
import type { Target } from "../target.ts";
import { isUrl, type Loader, type RawFile, type SourceFile } from "./description/files.ts";
import { importDescription } from "./description/import.ts";
import { descriptionFetcher } from "./fetch-description.ts";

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
  "/api/v1/swagger.json",
  "/docs/openapi.json",
  "/.well-known/openapi.json",
  "/$discovery/rest",
  "/docs",
  "/swagger-ui/index.html",
  "/swagger/index.html",
  "/redoc",
];

function read(file: SourceFile | RawFile, load: Loader["load"], { config, limits }: Target, source: DescriptionSource) {
  const { address, credential } = config;
  const { onProgress = () => {} } = source;
  return importDescription({ file, config: { address, credential }, limits }, { load, onProgress });
}

async function fromUrl(url: string, target: Target, source: DescriptionSource): Promise<Listing> {
  const { fetchRoot, fetchFile, allServed } = descriptionFetcher(target);
  const imported = await read(await fetchRoot(url), fetchFile, target, source);
  return { ...imported, url: target.redact.text(url), served: allServed() };
}

async function fromUpload(document: string, target: Target, source: DescriptionSource): Promise<Listing> {
  const { redact, limits } = target;
  const given = Object.entries(source.files ?? {}).map(([path, text]) => ({ path: path.replaceAll("\\", "/"), text }));
  // If the description is also listed among its files, its path there is the name by which they refer back to it.
  const rootPath = posix.join(given.find(({ text }) => text === document)?.path ?? "upload");
  const files = new Map(given.map(({ path, text }) => [posix.join(posix.dirname(rootPath), path), text]));
  const size = [...new Set([document, ...files.values()])].reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  if (size > megabytes(limits.descriptionMb)) throw tooLarge("The description", limits.descriptionMb);

  const { fetchFile } = descriptionFetcher(target);
  async function load(location: string, referrer: string): Promise<SourceFile> {
    if (isUrl(location)) return fetchFile(location, referrer);
    const text = files.get(location);
    if (text === undefined) throw new Error("Upload it too, or the folder that holds them all.");
    return { text: redact.text(text), location };
  }
  const imported = await read({ text: redact.text(document), location: rootPath }, load, target, source);
  return { ...imported, url: null, served: false };
}

async function searchForDescription(target: Target, source: DescriptionSource): Promise<Listing> {
  const bases = [target.address, new URL(target.address).origin];
  const usual = bases.flatMap((base) => USUAL_PATHS.map((path) => base + path));
  // PostgREST and Supabase serve their description at the address itself.
  const tried = [...new Set([...(source.lastUrl ? [source.lastUrl] : []), ...usual, `${target.address}/`])];
  let unauthorized: CountersignError | undefined;
  for (const url of tried) {
    try {
      return await fromUrl(url, target, source);
    } catch (error) {
      // Only a response that lacks a description is worth trying the next path for. Other errors would repeat at every
      // path.
      const answered =
        error instanceof CountersignError && (error.code === "invalid_description" || "status" in error.data);
      if (!answered) throw error;
      if (error.data.status === 401) unauthorized ??= error;
    }
  }
  const advice =
    "No OpenAPI description was found at the usual addresses. Give its URL, upload the file, or author operations yourself.";
  const credentialHint = unauthorized ? " Some addresses answered 401, so check the credential too." : "";
  throw new CountersignError("invalid_description", advice + credentialHint, { tried });
}

/** Lists an API's operations from an uploaded description, from a URL, or from one of the usual paths. */
export function discover(target: Target, source: DescriptionSource): Promise<Listing> {
  if (source.document !== undefined) return fromUpload(source.document, target, source);
  source.onProgress?.("Fetching the description");
  return source.url === undefined ? searchForDescription(target, source) : fromUrl(source.url, target, source);
}
