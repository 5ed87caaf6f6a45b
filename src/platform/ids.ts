import { hash, randomBytes } from "node:crypto";

export const newId = (prefix: string): string => `${prefix}_${randomBytes(12).toString("hex")}`;

/** A bearer secret. It has 256 random bits, so a plain hash is enough to store it by. */
export const newSecret = (prefix: string): string => `${prefix}_${randomBytes(32).toString("base64url")}`;

export const hashSecret = (secret: string): string => hash("sha256", secret);
