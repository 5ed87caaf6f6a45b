// Sends a request whose response streams progress as lines of JSON, which the typed client cannot read.
import { toApiError } from "./api.ts";
import { parseExact, readBody } from "./json.ts";

async function* readJsonLines(response: Response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.map((line) => parseExact(line));
  }
}

export async function postWithProgress<Result, Progress>(
  path: string,
  input: object,
  onProgress: (progress: Progress) => void,
): Promise<Result> {
  const response = await fetch(`/api/v1${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/x-ndjson" },
    body: JSON.stringify(input),
  });
  const lines = response.headers.get("content-type")?.includes("ndjson")
    ? readJsonLines(response)
    : [{ status: response.status, body: await readBody(response) }];
  for await (const { progress, status, body } of lines) {
    if (progress) onProgress(progress);
    else if (status === 200) return body;
    else throw toApiError(body, { status });
  }
  throw new Error("The server's answer was cut off. Reload the page to see the current state.");
}
