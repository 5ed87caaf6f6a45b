// Turns a description's text into candidates. This runs in the main thread or in a worker.
import { asObject, type JsonObject } from "../../../platform/json.ts";
import type { Limits } from "../../../platform/limits.ts";
import type { Candidate, Listing } from "../../definition.ts";
import type { EndpointConfig } from "../../target.ts";
import { outlineGoogle, pointAtSchemas } from "./dialects/google.ts";
import { outlineOpenApi } from "./dialects/openapi.ts";
import { outlinePostman } from "./dialects/postman.ts";
import { gatherFiles, type Loader, type RawFile, type SourceFile, toSourceFile } from "./files.ts";
import { clipText, listCandidates, MAX_DESCRIPTION, MAX_SUMMARY } from "./list.ts";
import { invalidDescription, type Parsed, parseFile } from "./parse.ts";
import { startReading } from "./reading.ts";
import { toDescription } from "./references.ts";
import { chooseServer } from "./servers.ts";

export interface ReadTask {
  file: SourceFile | RawFile;
  config: Pick<EndpointConfig, "address" | "credential">;
  limits: Limits;
}

export type Summary = Omit<Listing, "url" | "served" | "candidates">;

const MAX_WARNINGS = 50;

const firstWarnings = (all: string[], ofTheRest: string): string[] => [
  ...all.slice(0, MAX_WARNINGS).map((warning) => clipText(warning, MAX_DESCRIPTION)),
  ...(all.length > MAX_WARNINGS ? [`${all.length - MAX_WARNINGS} more ${ofTheRest}.`] : []),
];

async function outlineByDialect(parsed: Parsed, { file, limits }: ReadTask, loader: Loader) {
  const root: JsonObject = asObject(parsed.value);
  const collection = asObject(root.collection ?? root);
  if (Array.isArray(collection.item)) return { description: toDescription({}), outline: outlinePostman(collection) };
  if (root.kind === "discovery#restDescription" || root.discoveryVersion) {
    pointAtSchemas(parsed.referrers);
    return { description: toDescription(root), outline: outlineGoogle(root) };
  }
  // In YAML, an unquoted 2.0 is the number 2.
  if (!/^[23](\.|$)/.test(String(root.openapi ?? root.swagger))) {
    throw invalidDescription(
      root.swaggerVersion || root.requests
        ? "This is a Swagger 1 description or a Postman v1 collection. Convert it to a later version."
        : 'This is not an API description: it has neither "openapi: 3.x" nor "swagger: 2.0" at its top, and is no Google discovery document or Postman collection.',
    );
  }
  const description = await gatherFiles({ ...parsed, value: root, location: file.location }, loader, limits);
  return { description, outline: outlineOpenApi(description) };
}

/**
 * Parses a description in any dialect. Its candidates are built one by one, as they are iterated, and the summary has
 * all its warnings only after the last.
 */
export async function readDescription(task: ReadTask, loader: Loader) {
  const { file, config, limits } = task;
  const { address } = config;
  const parsed = await parseFile(toSourceFile(file).text, "The description", limits);
  const { description, outline } = await outlineByDialect(parsed, task, loader);
  const { title, entries, leftOut } = outline;
  const { location } = file;
  const serverOf = (servers: unknown) => chooseServer(servers, address, location);
  const usual = serverOf(outline.servers) ?? { host: "", basePath: "" };

  const warnings = firstWarnings(leftOut, "paths were left out");
  if (entries.length === 0) warnings.push("The description lists no operations.");
  const complete = warnings.length === 0;
  if (parsed.garbled)
    warnings.push("Some characters could not be read, and show as \uFFFD. Save the description as UTF-8.");

  const summary: Summary = { title: clipText(title, MAX_SUMMARY), basePath: usual.basePath, complete, warnings };
  const reading = startReading(description, config, limits);
  function* candidates(): Generator<Candidate> {
    yield* listCandidates(reading, entries, { address, usual, serverOf });
    warnings.push(...firstWarnings(description.gaps.warnings(), "references are broken"));
  }
  return { summary, count: entries.length, candidates: candidates() };
}
