import { z } from "zod";

/** A time in a response. It is stored as milliseconds, and sent as ISO 8601 text. */
export const time = z
  .number()
  .transform((milliseconds) => new Date(milliseconds).toISOString())
  .pipe(z.iso.datetime());
