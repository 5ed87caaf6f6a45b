// The settings for reaching a connection, apart from its address: trusted certificates, a client certificate and a
// proxy.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { z } from "zod";
import { text } from "../input.ts";

function works(check: () => unknown): boolean {
  try {
    return Boolean(check());
  } catch {
    return false;
  }
}

const pem = text(100_000).trim();
const certificate = pem.refine((value) => works(() => new X509Certificate(value)), "must be a certificate in PEM form");

export const tlsFieldsSchema = z.strictObject({
  mode: z
    .enum(["disable", "prefer", "require", "verify-ca", "verify-full"])
    .optional()
    .describe("For Postgres, as its sslmode"),
  ca: certificate.optional().describe("Trusted instead of the public authorities"),
  certificate: certificate.optional().describe("A client certificate"),
  key: pem.optional().describe("Its private key, unencrypted. Never shown again."),
});

/** TLS settings in which a client certificate comes with its matching key. */
export const tlsSchema = tlsFieldsSchema.refine(
  ({ certificate: own, key }) =>
    own && key ? works(() => new X509Certificate(own).checkPrivateKey(createPrivateKey(key))) : !own && !key,
  "needs a client certificate together with its own unencrypted key",
);
export type Tls = z.infer<typeof tlsSchema>;

export const proxySchema = text(2000)
  .trim()
  .pipe(
    z.url({
      protocol: /^https?$/,
      error: "must be a URL such as http://user:password@proxy.example:3128",
      abort: true,
    }),
  )
  .refine((value) => {
    const { username, password } = new URL(value);
    return works(() => [username, password].map(decodeURIComponent));
  }, "must have its user and password percent-encoded, so write % as %25");

export interface Transport {
  tls: Tls | null;
  proxy: string | null;
}
