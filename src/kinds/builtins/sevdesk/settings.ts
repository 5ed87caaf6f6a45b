import { z } from "zod";
import { methodsFor } from "../method.ts";

/** There are no settings, because the token alone decides which account is reached. */
export const settings = z.strictObject({});
export const { read, write, general } = methodsFor(settings);
