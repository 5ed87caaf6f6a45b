import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./programs.ts";

/** A private authority, with a certificate for a server on loopback and one for a client. */
export function privateAuthority() {
  const folder = scratchFolder("certificates");
  function issue(name, more = []) {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", ...key, "-subj", `/CN=${name}`, "-out", `${name}.pem`, ...more];
    execFileSync("openssl", args, { cwd: folder, stdio: "ignore" });
    const read = (ending) => readFileSync(join(folder, `${name}.${ending}`), "utf8");
    return { cert: read("pem"), key: read("key") };
  }
  const signed = ["-CA", "ca.pem", "-CAkey", "ca.key"];
  const made = {
    ca: issue("ca").cert,
    server: issue("server", [...signed, "-addext", "subjectAltName=IP:127.0.0.1"]),
    client: issue("client", signed),
  };
  rmSync(folder, { recursive: true });
  return made;
}
