import { z } from "zod";
import { httpUrl, parseInput } from "../platform/input.ts";

const schema = z.object({
  address: httpUrl.refine(
    (address) => !/[?#]/.test(address),
    "must not hold a query or fragment: enter a key as a query credential",
  ),
});

export const readWebAddress = (text: string): URL =>
  new URL(parseInput(schema, { address: text || undefined }).address);
