import { invalidInput } from "../platform/errors.ts";

/** The error for one invalid field of a request. `message` continues a sentence that begins with the path. */
export const invalidField = (path: string, message: string) => invalidInput([{ path, message }]);
