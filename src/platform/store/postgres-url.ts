// How the store connects to PostgreSQL, and what to tell an operator when it cannot.
import { isUnknownAuthority } from "../certificates.ts";
import { messageOf } from "../errors.ts";
import { StoreUnavailable } from "./unavailable.ts";

/**
 * `pg` checks the certificate and its name in every mode but `disable` and `no-verify`, and has announced that it will
 * stop. Asking for `verify-full` keeps the check. `pg` would also take libpq's `sslrootcert=system` for a file's name.
 */
function withExplicitVerification(url: string): string {
  const verified = /[?&]uselibpqcompat=true/.test(url)
    ? url
    : url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/, "verify-full");
  return verified.replace(/(?<=[?&])sslrootcert=system(?=&|$)/, "sslmode=verify-full");
}

/**
 * The settings of a connection to the store. It always has a name, because behind PgBouncer a client without one takes
 * on the name of the client before it.
 */
export const connectionSettings = (url: string) => ({
  connectionString: withExplicitVerification(url),
  application_name: "countersign",
  connectionTimeoutMillis: 10_000,
});

const HINTS: [RegExp, string][] = [
  [
    /does not match certificate's altnames/,
    "Use a host name that the certificate lists. To check only its authority, give sslrootcert and uselibpqcompat=true&sslmode=verify-ca in the URL.",
  ],
  [
    /does not support SSL/,
    "Turn TLS on in the database or its pooler. If you trust the network, put sslmode=disable in the URL.",
  ],
  [/no encryption|SSL off|SSL required/, "If the database requires TLS, put sslmode=verify-full in the URL."],
  [/^E(NOENT|ACCES|ISDIR):/, "Check the files that sslrootcert, sslcert and sslkey name in the URL."],
  [
    /unsupported startup parameter/,
    "The pooler refuses this setting. Remove it from the URL or from PGOPTIONS, and set it with ALTER ROLE … SET.",
  ],
];

const PRIVATE_AUTHORITY =
  "The database's certificate comes from an authority that is not trusted. Unlike psql, Countersign checks it with sslmode=require too. Add sslrootcert=/path/to/ca.pem to the URL, with your provider's CA certificate. To encrypt without any check, use sslmode=no-verify.";

/** Returns the message of a failure to open a PostgreSQL store, with the next step if one is known. */
export function explainOpenFailure(thrown: unknown): string {
  const error = thrown instanceof StoreUnavailable ? thrown.cause : thrown;
  const message = messageOf(error);
  const hint = isUnknownAuthority(error) ? PRIVATE_AUTHORITY : HINTS.find(([pattern]) => pattern.test(message))?.[1];
  return hint ? `${message.replace(/[.\s]+$/, "")}. ${hint}` : message;
}
