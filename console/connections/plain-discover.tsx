import { useMutation } from "@tanstack/react-query";
import { api, type Connection } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Form } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Found } from "./found.tsx";

/** Discover, for a system that lists what it offers by itself. */
export function PlainDiscover({ connection: { name }, about }: { connection: Connection; about: string }) {
  const { org } = useOrg();
  const discover = useMutation(api.connections.discover.mutationOptions());
  return (
    <Section title="Discover operations" about={about}>
      <Form submit="Discover" state={discover} onSubmit={() => discover.mutate({ org, connection: name })} />
      {discover.data && <Found result={discover.data} />}
    </Section>
  );
}
