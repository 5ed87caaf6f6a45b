// Server-sent events, as the WHATWG HTML standard frames them.
import { megabytes } from "../../../platform/limits.ts";
import { tooLarge } from "../../../platform/streams.ts";

export interface ServerEvent {
  type: string;
  data: string;
  /** The stream's last id, and the pause that it wants before it is resumed from there. */
  id: string | undefined;
  retryMs: number | undefined;
}

/** The limit is for one event, because a stream may stay open for days. */
export async function* eventsOf(body: AsyncIterable<Uint8Array>, limitMb: number): AsyncGenerator<ServerEvent> {
  const decoder = new TextDecoder();
  let fields = new Map<string, string>();
  let data: string[] = [];
  let id: string | undefined;
  let retryMs: number | undefined;
  let unfinished = "";
  let afterReturn = false;
  let size = 0;

  for await (const bytes of body) {
    const text = decoder.decode(bytes, { stream: true });
    // A chunk may end between the two halves of a CRLF.
    const pieces = (afterReturn && text.startsWith("\n") ? text.slice(1) : text).split(/\r\n|\r|\n/);
    if (text) afterReturn = text.endsWith("\r");

    for (const [index, piece] of pieces.entries()) {
      size += Buffer.byteLength(piece) + 1;
      if (size > megabytes(limitMb)) throw tooLarge("A message from the server", limitMb);
      unfinished += piece;
      if (index === pieces.length - 1) break;

      const [, name = "", value = ""] = /^([^:]*):? ?(.*)$/s.exec(unfinished) ?? [];
      if (unfinished === "") {
        id = fields.get("id") ?? id;
        if (/^\d+$/.test(fields.get("retry") ?? "")) retryMs = Number(fields.get("retry"));
        if (data.length > 0 || fields.size > 0)
          yield { type: fields.get("event") || "message", data: data.join("\n"), id, retryMs };
        [fields, data, size] = [new Map(), [], 0];
      } else if (name === "data") data.push(value);
      else if (name) fields.set(name, value);
      unfinished = "";
    }
  }
}
