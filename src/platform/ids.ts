import { hash, randomBytes, randomUUID } from "node:crypto";

/** Creates a random id such as `org_3f9c…`. */
export const newId = (prefix: string): string => `${prefix}_${randomBytes(12).toString("hex")}`;

/** Creates an id in the same form, which is always the same for one secret text. */
export const derivedId = (prefix: string, secret: string): string => `${prefix}_${hash("sha256", secret).slice(0, 24)}`;

/**
 * Creates a run's id. It begins with the time, so new runs are adjacent in the index and a commit writes fewer pages.
 */
export const newRunId = (): string => `run_${Date.now().toString(16)}${randomUUID().slice(-12)}`;

/** Creates a bearer secret. It has 256 random bits, so it is safe to store as a plain, unsalted hash. */
export const newSecret = (prefix: string): string => `${prefix}_${randomBytes(32).toString("base64url")}`;

export const hashSecret = (secret: string): string => hash("sha256", secret);
