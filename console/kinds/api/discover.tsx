import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { type Connection, client } from "../../api.ts";
import { Found } from "../../connections/found.tsx";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { Form, TextField } from "../../ui/fields.tsx";
import { Section } from "../../ui/layout.tsx";

export function Discover({ connection: { name } }: { connection: Connection }) {
  const { org } = useOrg();
  const picker = useRef<HTMLInputElement>(null);
  const discover = useMutation({
    mutationFn: async (source: File | string) =>
      client.connections.discover({
        org,
        connection: name,
        ...(source instanceof File ? { document: await source.text() } : { url: source || undefined }),
      }),
  });
  return (
    <Section
      title="Discover operations"
      about="Reads the API's OpenAPI description and lists what it offers. Everything found starts switched off."
    >
      <Form
        submit="Discover"
        state={discover}
        onSubmit={(field) => discover.mutate(field("url"))}
        beside={
          <>
            <Button disabled={discover.isPending} onClick={() => picker.current?.click()}>
              Upload a file
            </Button>
            {discover.isPending && (
              <span role="status" className="text-muted">
                Reading the description…
              </span>
            )}
          </>
        }
      >
        <TextField
          label="Description URL"
          name="url"
          type="url"
          hint="Optional. Left empty, the usual addresses are tried."
        />
      </Form>
      <input
        ref={picker}
        type="file"
        hidden
        accept=".json,.yaml,.yml"
        onChange={({ target }) => {
          if (target.files?.[0]) discover.mutate(target.files[0]);
          target.value = "";
        }}
      />
      {discover.data && <Found result={discover.data} />}
    </Section>
  );
}
