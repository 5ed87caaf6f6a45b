// Reads a request's bearer token and body.
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { CountersignError, messageOf } from "../platform/errors.ts";
import { parseJson } from "../platform/json.ts";
import { megabytes } from "../platform/limits.ts";
import { readAtMost, tooLarge } from "../platform/streams.ts";

export type Env = { Bindings: HttpBindings };
export type HttpContext = Context<Env>;

/** Returns the bearer token, if any. Other schemes, such as Basic for a proxy in front of the server, are ignored. */
export function readBearerToken({ env }: HttpContext): string | undefined {
  const match = /^Bearer\b(.*)/i.exec(env.incoming.headers.authorization ?? "");
  return match?.[1]?.trim();
}

export const isDisconnected = ({ env }: HttpContext): boolean => env.outgoing.destroyed;

const utf8 = new TextDecoder("utf-8", { fatal: true });

export async function readBody({ env: { incoming } }: HttpContext, limitMb: number): Promise<Buffer> {
  if (Number(incoming.headers["content-length"]) > megabytes(limitMb)) throw tooLarge("The request", limitMb);
  return readAtMost(incoming, limitMb, "The request");
}

/** Parses a body as JSON, keeping long numbers exact. Returns undefined for an empty body. */
export function parseJsonBody(bytes: Buffer, maxDepth: number): unknown {
  try {
    return bytes.length === 0 ? undefined : parseJson(utf8.decode(bytes), maxDepth);
  } catch (error) {
    if (error instanceof CountersignError) throw error;
    // The parser's message may quote the body, and the body may hold a credential.
    const position = /at position \d+/.exec(messageOf(error));
    throw new CountersignError(
      "invalid_input",
      `The request's body is not valid JSON in UTF-8${position ? ` (${position})` : ""}.`,
    );
  }
}
