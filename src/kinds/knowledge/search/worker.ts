// The worker thread that indexes documents. It makes one segment for each request, so several documents take turns.
import { serveRequests } from "../thread.ts";
import type { Indexable, Segment } from "./segment.ts";
import { splitSegments } from "./split.ts";

/** A task's first request has its document. A task ends with its last segment, or with a request to stop. */
export interface IndexRequest {
  task: number;
  document?: Indexable;
  stop?: boolean;
}

const tasks = new Map<number, Generator<Segment, Segment>>();

serveRequests(({ task, document, stop }: IndexRequest): Segment | undefined => {
  const segments = document ? splitSegments(document) : tasks.get(task);
  tasks.delete(task);
  if (!segments || stop) return undefined;
  const { value, done } = segments.next();
  if (!done) tasks.set(task, segments);
  return value;
});
