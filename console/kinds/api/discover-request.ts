// Discover with its progress, which arrives as lines of JSON that the typed client does not read.
import type { Inputs, Outputs } from "../../api.ts";

export type Source = Omit<Inputs["connections"]["discover"], "org" | "connection">;

async function* linesOf(response: Response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.map((line) => JSON.parse(line));
  }
}

export async function discoverWithProgress(
  org: string,
  connection: string,
  source: Source,
  onProgress: (step: string) => void,
): Promise<Outputs["connections"]["discover"]> {
  const response = await fetch(`/api/v1/orgs/${org}/connections/${connection}/discover`, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/x-ndjson" },
    body: JSON.stringify(source),
  });
  const lines = response.headers.get("content-type")?.includes("ndjson")
    ? linesOf(response)
    : [{ status: response.status, body: await response.json().catch(() => null) }];
  for await (const { progress, status, body } of lines) {
    if (progress) onProgress(progress);
    else if (status === 200) return body;
    else throw new Error(body?.message ?? `The server answered ${status}. Try again in a moment.`);
  }
  throw new Error("The answer broke off. Reload to see where things stand.");
}
