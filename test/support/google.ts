// What the stand-ins for Google's APIs share: the token, errors in Google's form, and the ways to lose an answer.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

export const GOOGLE_TOKEN = "ya29.a-stand-in-access-token";

export const googleError = (code, more = {}) =>
  Object.assign(new Error("Refused by the stand-in"), { answer: { error: { code, message: "Refused.", ...more } } });

const isDefault = (value) => value === false || value === "" || (Array.isArray(value) && value.length === 0);

/** Reads a JSON body, or a multipart upload: JSON first, and then the media. */
function readBody(bytes, contentType = "") {
  const [, boundary] = /^multipart\/related; *boundary="?([^"]+)/.exec(contentType) ?? [];
  if (!boundary) return { body: bytes.length > 0 ? JSON.parse(bytes) : undefined };
  const [record, media] = `\r\n${bytes.toString("latin1")}`
    .split(`\r\n--${boundary}`)
    .slice(1, -1)
    .map((part) => ({
      type: /content-type: *([^;\r]+)/i.exec(part)[1],
      bytes: Buffer.from(part.slice(part.indexOf("\r\n\r\n") + 4), "latin1"),
    }));
  return { body: JSON.parse(record.bytes), media };
}

/** `serve` gives an answer's body or throws a `googleError`. The caller stops the server. */
export async function startGoogle(serve, isWrite) {
  const google = {
    received: [],
    writes: () => google.received.filter(isWrite),
    /** For the next write: "before" or "after" it acts, to drop the connection then. */
    drop: undefined,
    /** For the next write: an error to answer with, or a function to run just before it acts. */
    meet: undefined,
    /** How many of the next reads lose their connection. */
    readsToDrop: 0,
    /** Added to every answer. */
    headers: {},
    /** Gives the error with which to answer a request, if any. */
    refuse: (_request) => undefined,
    stop: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };

  async function answerTo(request) {
    if (request.headers.authorization !== `Bearer ${GOOGLE_TOKEN}`)
      throw googleError(401, { status: "UNAUTHENTICATED" });
    const refusal = google.refuse(request);
    if (refusal) throw refusal;
    if (!isWrite(request)) return google.readsToDrop-- > 0 ? undefined : serve(request);
    const { drop, meet } = google;
    Object.assign(google, { drop: undefined, meet: undefined });
    if (meet instanceof Error) throw meet;
    await meet?.();
    const answer = drop !== "before" && (await serve(request));
    return drop ? undefined : answer;
  }

  const server = createServer(async (incoming, response) => {
    const { pathname: path, searchParams: query } = new URL(incoming.url, google.url);
    const bytes = await buffer(incoming);
    const { method, headers } = incoming;
    const request = { method, path, query, headers, size: bytes.length, ...readBody(bytes, headers["content-type"]) };
    google.received.push(request);
    const answer = await answerTo(request).catch((error) => error.answer ?? Promise.reject(error));
    if (!answer) return response.destroy();
    response
      .writeHead(answer.error?.code ?? 200, { "content-type": "application/json; charset=UTF-8", ...google.headers })
      .end(JSON.stringify(answer, (_key, value) => (isDefault(value) ? undefined : value)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  google.url = `http://127.0.0.1:${server.address().port}`;
  return google;
}
