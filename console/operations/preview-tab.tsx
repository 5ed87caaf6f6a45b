import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, type Connection } from "../api.ts";
import { PinAccount } from "../connections/account-check.tsx";
import { useEnvironment } from "../connections/environment.tsx";
import { useForgetResults } from "../connections/forget-results.ts";
import { InputForm } from "../forms/input-form.tsx";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { SelectField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Empty, Loaded } from "../ui/loaded.tsx";
import { useKeptUrlState } from "../ui/url-state.ts";
import { CallResult } from "./call-result.tsx";
import { useEnabledOperations } from "./enabled.ts";

function Preview({ connection, name, children }: { connection: Connection; name: string; children: ReactNode }) {
  const { org } = useOrg();
  const named = { org, connection: connection.name, operation: name };
  const { environment, field } = useEnvironment(connection);
  const query = useQuery(api.operations.get.queryOptions({ input: named }));
  const preview = useMutation(api.operations.preview.mutationOptions());
  useForgetResults(connection, preview.reset);
  const { address, outputs, oneLineInputs } = kinds[connection.kind];
  const nextInput = preview.data?.status === "succeeded" && preview.data.paging?.nextInput;
  return (
    <div className="grid items-start gap-4 @3xl:grid-cols-[minmax(0,2fr)_minmax(0,3fr)]">
      <Section title="Call">
        {children}
        <Loaded query={query}>
          {(operation) => (
            <InputForm
              schema={operation.inputSchema}
              isGuide={operation.bodyCheck === "relaxed"}
              oneLine={oneLineInputs}
              submit={operation.class === "read" ? "Run" : "Ask for approval"}
              state={preview}
              onSubmit={(input) => preview.mutate({ ...named, input, environment })}
            >
              {field}
            </InputForm>
          )}
        </Loaded>
      </Section>
      <Section
        title="Result"
        actions={
          preview.data?.status === "succeeded" &&
          preview.variables?.environment === "live" &&
          address && (
            <PinAccount
              connection={connection}
              read={{ operation: name, input: preview.variables.input }}
              output={preview.data.output}
            />
          )
        }
      >
        {preview.data ? (
          <>
            <CallResult result={preview.data} View={outputs?.[name]} />
            {nextInput && (
              <Button onClick={() => preview.mutate({ ...named, input: nextInput, environment })}>Next page</Button>
            )}
          </>
        ) : (
          <p className="text-muted">
            A preview is a real call, and is logged like any other. Use it to check that this connection reaches the
            right account.
          </p>
        )}
      </Section>
    </div>
  );
}

export function PreviewTab({ connection }: { connection: Connection }) {
  const [chosen, choose] = useKeptUrlState("operation");
  return (
    <Loaded query={useEnabledOperations(connection.name)}>
      {(operations) => {
        const current =
          operations.find(({ name }) => name === chosen) ??
          operations.find((operation) => operation.class === "read") ??
          operations[0];
        if (!current) {
          const next = (
            <Link to="." search={{ tab: "operations" }} className="button button-primary">
              Choose operations
            </Link>
          );
          return (
            <Empty title="No operation is enabled" action={next}>
              Enable an operation, and you can call it here.
            </Empty>
          );
        }
        const options = Object.fromEntries(
          operations.map(({ name, class: operationClass }) => [
            name,
            operationClass === "read" ? name : `${name} (write)`,
          ]),
        );
        return (
          <Preview key={current.name} connection={connection} name={current.name}>
            <SelectField label="Operation" options={options} value={current.name} onChange={choose} />
          </Preview>
        );
      }}
    </Loaded>
  );
}
