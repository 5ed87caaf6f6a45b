// Reads a stream of server-sent events, with a size limit on each event.
import { createParser } from "eventsource-parser";
import { megabytes } from "../../../platform/limits.ts";
import { tooLarge } from "../../../platform/streams.ts";

export interface ServerEvent {
  type: string;
  data: string;
  /** The last event id that the stream sent. A dropped stream is resumed from this id. */
  id: string | undefined;
  /** How long the server wants a client to wait before it resumes the stream. */
  retryMs: number | undefined;
}

/**
 * Yields the events of a response body. An id or a retry time that arrives without data is yielded as an empty message.
 * The limit applies to each event and not to the stream, because a stream may stay open for days.
 */
export async function* readEvents(body: AsyncIterable<Uint8Array>, limitMb: number): AsyncGenerator<ServerEvent> {
  const decoder = new TextDecoder();
  const events: ServerEvent[] = [];
  let resume: Pick<ServerEvent, "id" | "retryMs"> = { id: undefined, retryMs: undefined };
  let reported = resume;
  let overflowed = false;
  function emit({ event = "message", data = "" }) {
    events.push({ type: event, data, ...resume });
    reported = resume;
  }
  const parser = createParser({
    // This bounds memory while an event is incomplete. It counts characters, so a whole event's bytes are checked
    // below.
    maxBufferSize: megabytes(limitMb),
    onEvent: emit,
    onId: (id) => (resume = { ...resume, id }),
    onRetry: (retryMs) => (resume = { ...resume, retryMs }),
    onError: ({ type }) => (overflowed ||= type === "max-buffer-size-exceeded"),
  });

  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    if (reported !== resume) emit({});
    const oversized = events.findIndex(({ data }) => Buffer.byteLength(data) > megabytes(limitMb));
    yield* events.splice(0, oversized < 0 ? events.length : oversized);
    if (overflowed || oversized >= 0) throw tooLarge("A message from the server", limitMb);
  }
}
