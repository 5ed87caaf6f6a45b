// Streams a long request's progress in its own response. This needs no table, and works whichever node took the
// request.
import { publicError } from "../platform/logger.ts";
import { parseExact } from "../platform/numbers.ts";

export const PROGRESS_TYPE = "application/x-ndjson";

/**
 * Responds with JSON lines of `{progress}`, and a last line of `{status, body}`. A request that reports no progress
 * gets its normal response.
 */
export function withProgress(
  answer: (onProgress: (step: string | object) => void) => Promise<Response>,
): Promise<Response> {
  const { readable, writable } = new TextEncoderStream();
  const lines = writable.getWriter();
  const { promise: streaming, resolve } = Promise.withResolvers<Response>();
  let started = false;
  // If the client disconnects, the work goes on.
  const ignoreDisconnect = () => {};
  const write = (line: object) => lines.write(`${JSON.stringify(line)}\n`).catch(ignoreDisconnect);

  const answered = answer((progress) => {
    const headers = { "content-type": PROGRESS_TYPE, "x-accel-buffering": "no" };
    if (!started) resolve(new Response(readable, { headers }));
    started = true;
    write({ progress });
  });
  answered
    .then(async (response) => started && write({ status: response.status, body: parseExact(await response.text()) }))
    .catch((thrown) => {
      const error = publicError(thrown);
      write({ status: error.status, body: error });
    })
    .finally(() => lines.close().catch(ignoreDisconnect));
  return Promise.race([streaming, answered]);
}
