import { z } from "zod";
import { httpUrl, parseInput } from "../platform/input.ts";

const schema = z.object({
  address: httpUrl.refine(
    (address) => !/[?#]/.test(address),
    "must not hold a query or fragment: enter a key as a query credential",
  ),
});

/** Parses a connection's http or https address. Throws `invalid_input` if it has a query or a fragment. */
export const readWebAddress = (text: string): URL =>
  new URL(parseInput(schema, { address: text || undefined }).address);
