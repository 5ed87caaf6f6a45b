// Reads a description and builds its requests, with no server.

import { readDescription } from "../../src/kinds/api/description/read.ts";
import { completeInput, inputSchemaFor, prepareWithFixed } from "../../src/kinds/api/fixed.ts";
import { defaultLimits } from "../../src/platform/limits.ts";
import { checkInput } from "../../src/validation/input.ts";

const asText = (file) => (typeof file === "string" ? file : JSON.stringify(file));

export async function read(description, { files = {}, ...connection } = {}) {
  const config = { address: "https://books.test", credential: null, fixedParameters: [], ...connection };
  const load = async (location) =>
    location in files ? { text: asText(files[location]), location } : Promise.reject(new Error("No such file."));
  const task = { file: { text: asText(description), location: "" }, config, limits: defaultLimits };
  const { summary, candidates: found } = await readDescription(task, { load, onProgress() {} });
  // As they come back from the store.
  const candidates = JSON.parse(JSON.stringify([...found]));
  function request(name, input = {}) {
    const { definition, unsupported } = candidates.find((candidate) => candidate.name === name);
    if (unsupported) throw new Error(unsupported);
    checkInput(inputSchemaFor(definition, config), completeInput(definition, input, config).input);
    return prepareWithFixed(definition, input, config);
  }
  return { ...summary, candidates, request };
}

/** A function from an input to the request of one POST. */
export async function posting(operation, { path = "/x", rest, ...connection } = {}) {
  const paths = { [path]: { post: { operationId: "it", ...operation } } };
  const { request } = await read({ openapi: "3.0.3", paths, ...rest }, connection);
  return (input) => request("it", input);
}

export const body = (mediaType, schema, encoding) => ({
  requestBody: { content: { [mediaType]: { schema, encoding } } },
});
