import { hash, randomBytes, randomUUID } from "node:crypto";

export const newId = (prefix: string): string => `${prefix}_${randomBytes(12).toString("hex")}`;

/** Runs are many, and ids that begin with the time go side by side in an index, so a commit writes fewer pages. */
export const newRunId = (): string => `run_${Date.now().toString(16)}${randomUUID().slice(-12)}`;

/** A bearer secret. It has 256 random bits, so a plain hash is enough to store it by. */
export const newSecret = (prefix: string): string => `${prefix}_${randomBytes(32).toString("base64url")}`;

export const hashSecret = (secret: string): string => hash("sha256", secret);
