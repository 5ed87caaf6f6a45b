import { ORPCError, ValidationError } from "@orpc/server";
import { CountersignError } from "../platform/errors.ts";
import { inputError } from "../platform/input.ts";
import { publicError } from "../platform/logger.ts";

/** Converts whatever an action threw into an error that is safe to show to the caller. */
export function ownError(error: unknown): CountersignError {
  if (!(error instanceof ORPCError && error.code === "BAD_REQUEST")) return publicError(error);
  return error.cause instanceof ValidationError
    ? inputError(error.cause.issues)
    : new CountersignError("invalid_input", error.message);
}
