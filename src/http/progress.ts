// Progress of a long request, on its own connection: so it needs no table, and works whichever node took the request.
import { publicError } from "../platform/logger.ts";
import { parseExact } from "../platform/numbers.ts";

export const PROGRESS_TYPE = "application/x-ndjson";

/** Lines of `{progress}`, then one of `{status, body}`. A request that reports no progress is answered as usual. */
export function withProgress(
  answer: (onProgress: (step: string | object) => void) => Promise<Response>,
): Promise<Response> {
  const { readable, writable } = new TextEncoderStream();
  const lines = writable.getWriter();
  const { promise: streaming, resolve } = Promise.withResolvers<Response>();
  let begun = false;
  // A client that has gone away stops nothing.
  const gone = () => {};
  const write = (line: object) => lines.write(`${JSON.stringify(line)}\n`).catch(gone);

  const answered = answer((progress) => {
    const headers = { "content-type": PROGRESS_TYPE, "x-accel-buffering": "no" };
    if (!begun) resolve(new Response(readable, { headers }));
    begun = true;
    write({ progress });
  });
  answered
    .then(async (response) => begun && write({ status: response.status, body: parseExact(await response.text()) }))
    .catch((thrown) => {
      const error = publicError(thrown);
      write({ status: error.status, body: error });
    })
    .finally(() => lines.close().catch(gone));
  return Promise.race([streaming, answered]);
}
