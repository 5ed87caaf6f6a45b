import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { installed } from "./peers.ts";

export const OPERATIONS = 1234;

/** Serves GitHub's description of its API while `work` runs. */
export async function withGithub(work) {
  const file = join(installed("@octokit/openapi@24.0.0"), "@octokit/openapi/generated/api.github.com.json");
  const files = createServer((_request, response) =>
    createReadStream(file).pipe(response.setHeader("content-type", "application/json")),
  );
  await once(files.listen(0, "127.0.0.1"), "listening");
  return work(`http://127.0.0.1:${files.address().port}/openapi.json`).finally(() => files.close());
}
