// `countersign inspect` lists the operations that Discover would find in a description, without a server or a store.
import { createReadStream } from "node:fs";
import { sep } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { assignNames } from "../catalog/listing.ts";
import { isUrl, type SourceFile } from "../kinds/api/description/files.ts";
import { readRoute } from "../kinds/api/description/list.ts";
import { readDescription } from "../kinds/api/description/read.ts";
import { descriptionFetcher, unpacked } from "../kinds/api/fetch-description.ts";
import { createOutbound } from "../platform/egress/egress.ts";
import { CountersignError, messageOf } from "../platform/errors.ts";
import { defaultLimits as limits } from "../platform/limits.ts";
import { createRedactor } from "../platform/redaction.ts";
import { readAtMost } from "../platform/streams.ts";
import { decodeText } from "../platform/text.ts";

/** A placeholder for the connection's address, when the description is a local file. */
const NO_ADDRESS = "https://system.invalid";

async function readLocal(path: string): Promise<SourceFile> {
  const bytes = await readAtMost(createReadStream(path), limits.descriptionMb, "The description").catch((error) => {
    throw error instanceof CountersignError
      ? error
      : new CountersignError("invalid_input", `Could not read the file (${messageOf(error)}).`);
  });
  return {
    text: decodeText(await unpacked(bytes, limits.descriptionMb)),
    location: path.replaceAll(sep, "/"),
  };
}

/** Reads a description from a file or URL, and names its operations as Discover would. */
export async function findOperations(source: string) {
  const outbound = createOutbound({ local: true, allowed: [], own: { port: 0, addresses: [] } }, "");
  const address = (/^https?:/i.test(source) && URL.parse(source)?.origin) || NO_ADDRESS;
  const egress = outbound.via({ tls: null, proxy: null });
  const { fetchRoot, fetchFile } = descriptionFetcher({
    address,
    credential: null,
    redact: createRedactor([]),
    egress,
    limits,
  });
  const load = (location: string, referrer: string) =>
    isUrl(location) ? fetchFile(location, referrer) : readLocal(location);
  try {
    const file = await (address === NO_ADDRESS ? readLocal(source) : fetchRoot(source));
    const task = { file, config: { address, credential: null }, limits };
    const { summary, candidates } = await readDescription(task, { load, onProgress() {} });
    return {
      ...summary,
      operations: assignNames([...candidates], []).map(([name, candidate]) => ({ ...candidate, name })),
    };
  } finally {
    await outbound.close();
  }
}

/** Removes control characters, so that a description's text cannot control the terminal. */
const printable = (line: string) => stripVTControlCharacters(line).replace(/\p{Cc}/gu, " ");

export async function inspect(source: string, json: boolean): Promise<void> {
  const { title, warnings, operations: found } = await findOperations(source);
  const operations = found.map(({ name, route, class: operationClass, definition, unsupported }) => ({
    name,
    ...readRoute(route),
    class: operationClass,
    inputSchema: definition?.inputSchema ?? { type: "object" },
    ...(unsupported && { unsupported }),
  }));
  if (json) return console.log(JSON.stringify({ operations, warnings }));

  const width = Math.min(
    48,
    operations.reduce((widest, { name }) => Math.max(widest, name.length), 0),
  );
  const lines = operations.flatMap(({ name, class: operationClass, method, path, unsupported }) => [
    `${name.padEnd(width)}  ${operationClass.padEnd(4)}  ${method} ${path}`,
    ...(unsupported ? [`  Unsupported. ${unsupported}`] : []),
  ]);
  const callable = operations.filter(({ unsupported }) => !unsupported).length;
  lines.push("", ...warnings, `${title || source}: ${callable} of ${operations.length} operations can be called.`);
  console.log(lines.map(printable).join("\n"));
}
