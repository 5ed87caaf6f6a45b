import { execFileSync } from "node:child_process";
import { chownSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newPostgres } from "./postgres-server.ts";
import { chromiumProgram, pgbouncerProgram, unprivileged } from "./programs.ts";

const ACCESS_RULES = `hostssl all +by_certificate 127.0.0.1/32 cert
host all +by_certificate 127.0.0.1/32 reject
host all +by_password 127.0.0.1/32 scram-sha-256
host all all 127.0.0.1/32 trust
`;

/** A private authority, the server's certificate for the name localhost, and a client's for the role `certified`. */
function makeCertificates(folder) {
  function issue(name, subject, ...more) {
    const key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" ");
    const files = ["-keyout", `${name}.key`, "-out", `${name}.crt`];
    execFileSync("openssl", ["req", "-x509", ...key, ...files, "-subj", subject, ...more], {
      cwd: folder,
      stdio: "pipe",
    });
    if (unprivileged.uid) chownSync(join(folder, `${name}.key`), unprivileged.uid, unprivileged.gid);
    return ["crt", "key"].map((ending) => readFileSync(join(folder, `${name}.${ending}`), "utf8"));
  }
  const signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"];
  const [ca] = issue("ca", "/CN=Test authority");
  const [otherCa] = issue("other", "/CN=Another authority");
  const [certificate, key] = issue("client", "/CN=certified", ...signed);
  const [cert, serverKey] = issue("server", "/CN=localhost", ...signed, "-addext", "subjectAltName=DNS:localhost");
  return { ca, otherCa, certificate, key, server: { cert, key: serverKey } };
}

/** Ends the servers that `warmProduct` has listed in this file. */
function endKeptServers(file) {
  for (const line of readFileSync(file, "utf8").split("\n").filter(Boolean)) {
    const { pid, data } = JSON.parse(line);
    process.kill(pid, "SIGKILL");
    if (data) rmSync(data, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Starts one throwaway PostgreSQL for the whole run. Each product under test gets a database of its own in it. */
export default async function setup({ provide }) {
  provide("chromium", chromiumProgram());
  provide("pgbouncer", pgbouncerProgram());

  const postgres = await newPostgres();
  writeFileSync(join(postgres.folder, "pg_hba.conf"), ACCESS_RULES);
  provide("certificates", makeCertificates(postgres.folder));
  // Tests kill the product and never this server, so it need not wait for the disk. The chaos run has its own, which does.
  await postgres.start("--fsync=off", "--ssl=on", "--ssl_ca_file=ca.crt");
  provide("postgresUrl", postgres.url);

  const keptServers = join(postgres.folder, "kept-servers");
  writeFileSync(keptServers, "");
  provide("keptServers", keptServers);
  return () => Promise.try(endKeptServers, keptServers).finally(postgres.remove);
}
