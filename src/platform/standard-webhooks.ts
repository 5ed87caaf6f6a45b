// The secrets and signatures of the Standard Webhooks specification, for the messages that we send and receive.
import { createHmac, randomBytes } from "node:crypto";

export const newSigningSecret = (): string => `whsec_${randomBytes(32).toString("base64")}`;

export const signingKeyOf = (secret: string): Buffer => Buffer.from(secret.replace(/^whsec_/, ""), "base64");

export const signMessage = (secret: string, id: string, timestamp: string, body: string | Buffer): Buffer =>
  createHmac("sha256", signingKeyOf(secret)).update(`${id}.${timestamp}.`).update(body).digest();
