import { useState } from "react";
import type { Connection, Inputs } from "../../api.ts";
import { type FormValues, SelectField, TextArea, TextField } from "../../ui/fields.tsx";
import { keysOf, oneOf } from "../../ui/words.ts";

export const TLS_MODES = {
  "": "As the address says, or else verified unless on this machine",
  disable: "disable: no encryption",
  prefer: "prefer: encrypted only if the server offers it",
  require: "require: encrypted, and verified only with a private CA",
  "verify-ca": "verify-ca: encrypted, and the certificate is verified",
  "verify-full": "verify-full: encrypted, and the certificate and name are verified",
};

export function transportFrom(field: FormValues): Pick<Inputs["connections"]["create"], "tls" | "proxy"> {
  const tls = {
    mode: oneOf(keysOf(TLS_MODES), field("tlsMode")) || undefined,
    ca: field("ca") || undefined,
    certificate: field("certificate") || undefined,
    key: field("key") || undefined,
  };
  return { tls: Object.values(tls).some(Boolean) ? tls : null, proxy: field("proxy") || null };
}

const pem = { className: "max-h-32 font-mono", spellCheck: false, autoComplete: "off" };

export function TransportFields({
  overHttp,
  current,
}: {
  overHttp: boolean;
  current?: Pick<Connection, "tls" | "proxy">;
}) {
  const [mode, setMode] = useState<keyof typeof TLS_MODES>(current?.tls?.mode ?? "");
  return (
    <>
      <input type="hidden" name="tlsMode" value={mode} />
      {!overHttp && <SelectField label="TLS mode" options={TLS_MODES} value={mode} onChange={setMode} />}
      <TextArea
        {...pem}
        label="Certificate authority"
        name="ca"
        defaultValue={current?.tls?.ca}
        hint="In PEM format. Countersign trusts this authority instead of the public ones."
      />
      <TextArea {...pem} label="Client certificate" name="certificate" defaultValue={current?.tls?.certificate} />
      <TextArea
        {...pem}
        label="Its private key"
        name="key"
        placeholder={current?.tls?.certificate && "Unchanged"}
        hint="Stored encrypted, and never shown again."
      />
      {overHttp && (
        <TextField
          label="Proxy"
          name="proxy"
          type="url"
          placeholder="http://user:password@proxy.example:3128"
          defaultValue={current?.proxy ?? ""}
          hint={
            current?.proxy && "If you leave this address unchanged, the proxy's stored user name and password are kept."
          }
        />
      )}
    </>
  );
}
