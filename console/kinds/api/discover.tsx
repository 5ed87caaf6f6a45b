import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import type { Connection } from "../../api.ts";
import { DiscoverResult } from "../../connections/discover-result.tsx";
import { useForgetResults } from "../../connections/forget-results.ts";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { Form, TextField } from "../../ui/fields.tsx";
import { Section } from "../../ui/layout.tsx";
import { Notice } from "../../ui/notice.tsx";
import { discoverWithProgress, type Source } from "./discover-request.ts";
import { PasteCurl } from "./paste-curl.tsx";
import { buildUpload, findDescriptions, type Picked, readPicked } from "./upload.ts";

export function Discover({ connection }: { connection: Connection }) {
  const { name } = connection;
  const { org } = useOrg();
  const picker = useRef<HTMLInputElement>(null);
  const [step, setStep] = useState("");
  const [undecided, setUndecided] = useState<{ roots: Picked[]; picked: Picked[] }>();
  const discover = useMutation({
    async mutationFn(source: Source | File[]) {
      setStep("Starting");
      setUndecided(undefined);
      if (!Array.isArray(source)) return discoverWithProgress(org, name, source, setStep);
      const picked = await readPicked(source);
      const roots = findDescriptions(picked);
      if (!roots[0])
        throw new Error(
          'None of these files is an API description: none has an "openapi" or "swagger" field at its top level.',
        );
      if (roots.length === 1) return discoverWithProgress(org, name, buildUpload(roots[0], picked), setStep);
      setUndecided({ roots, picked });
      return null;
    },
  });
  useForgetResults(connection, discover.reset);
  const upload = (label: string, folder: boolean) => (
    <Button
      disabled={discover.isPending}
      onClick={() => {
        picker.current?.toggleAttribute("webkitdirectory", folder);
        picker.current?.click();
      }}
    >
      {label}
    </Button>
  );
  return (
    <Section
      title="Discover operations"
      about="Reads an OpenAPI or Swagger description, a Google discovery document or a Postman collection. Everything found starts switched off."
      actions={<PasteCurl connection={name} />}
    >
      <Form
        submit="Discover"
        state={discover}
        onSubmit={(field) => discover.mutate({ url: field("url") || undefined })}
        beside={
          <>
            {upload("Upload files", false)}
            {upload("Upload a folder", true)}
            <span role="status" className="text-muted tabular-nums">
              {discover.isPending && `${step}…`}
            </span>
          </>
        }
      >
        <TextField
          label="Description URL"
          name="url"
          type="url"
          hint="Optional. The address of the description file, or of its Swagger UI or Redoc page. If you leave this empty, Countersign tries the usual addresses."
        />
      </Form>
      <input
        ref={picker}
        type="file"
        hidden
        multiple
        accept=".json,.yaml,.yml,.gz"
        onChange={({ target }) => {
          if (target.files?.length) discover.mutate([...target.files]);
          target.value = "";
        }}
      />
      {undecided && (
        <Notice>
          These files contain several API descriptions. Choose the one to read.
          <ul className="mt-1">
            {undecided.roots.map((root) => (
              <li key={root.path}>
                <button
                  type="button"
                  className="link py-1 text-left"
                  onClick={() => discover.mutate(buildUpload(root, undecided.picked))}
                >
                  <code>{root.path}</code>
                </button>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {discover.data && <DiscoverResult result={discover.data} />}
    </Section>
  );
}
