// Reading a request: who sent it, and its body.
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { CountersignError, messageOf } from "../platform/errors.ts";
import { parseJson } from "../platform/json.ts";
import { megabytes } from "../platform/limits.ts";
import { readAtMost, tooLarge } from "../platform/streams.ts";

export type Env = { Bindings: HttpBindings };
export type HttpContext = Context<Env>;

/** Any other scheme, such as the Basic of a proxy in front of us, is not ours to read. */
export function bearerOf({ env }: HttpContext): string | undefined {
  const match = /^Bearer\b(.*)/i.exec(env.incoming.headers.authorization ?? "");
  return match?.[1]?.trim();
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

export async function bodyOf({ env: { incoming } }: HttpContext, limitMb: number): Promise<Buffer> {
  if (Number(incoming.headers["content-length"]) > megabytes(limitMb)) throw tooLarge("The request", limitMb);
  return readAtMost(incoming, limitMb, "The request");
}

/** Gives nothing for an empty body. */
export function jsonOf(bytes: Buffer, maxDepth: number): unknown {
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
