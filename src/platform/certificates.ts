/** Node's codes for a certificate whose chain leads to no trusted authority. */
const UNKNOWN_AUTHORITY = new Set<unknown>([
  "DEPTH_ZERO_SELF_SIGNED_CERT",
  "SELF_SIGNED_CERT_IN_CHAIN",
  "UNABLE_TO_GET_ISSUER_CERT",
  "UNABLE_TO_GET_ISSUER_CERT_LOCALLY",
  "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
  "CERT_SIGNATURE_FAILURE",
]);

/** Whether TLS failed because the server's certificate comes from an authority that is not trusted. */
export const isUnknownAuthority = (error: unknown): boolean =>
  error instanceof Error && "code" in error && UNKNOWN_AUTHORITY.has(error.code);
