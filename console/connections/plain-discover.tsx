import { useMutation } from "@tanstack/react-query";
import { api } from "../api.ts";
import { asObject } from "../json.ts";
import type { StartProps } from "../kinds/screens.ts";
import { useOrg } from "../shell/org.ts";
import { Form } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { DiscoverResult } from "./discover-result.tsx";
import { useForgetResults } from "./forget-results.ts";
import { EditTransport } from "./login/edits.tsx";

/** Button labels, by the setting that the error of a failed TLS handshake names. */
const TLS_REMEDIES: Record<string, string> = {
  "tls.ca": "Add its certificate authority",
  "tls.mode": "Change the TLS settings",
};

/** The Discover section for a system that lists its own operations, and so needs no description file. */
export function PlainDiscover({ connection, kind, about }: StartProps & { about: string }) {
  const { org } = useOrg();
  const discover = useMutation(api.connections.discover.mutationOptions());
  useForgetResults(connection, discover.reset);
  const { field } = asObject(discover.error && "data" in discover.error && discover.error.data);
  const remedy = typeof field === "string" && TLS_REMEDIES[field];
  return (
    <Section title="Discover operations" about={about}>
      <Form submit="Discover" state={discover} onSubmit={() => discover.mutate({ org, connection: connection.name })} />
      {remedy && (
        <EditTransport kind={kind} connection={connection} environment="live" login={connection} label={remedy} />
      )}
      {discover.data && <DiscoverResult result={discover.data} />}
    </Section>
  );
}
