import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useRef, useState } from "react";
import { type Connection, client } from "../../api.ts";
import { PinAccount } from "../../connections/account-check.tsx";
import { useEnvironment } from "../../connections/environment.tsx";
import { useForgetResults } from "../../connections/forget-results.ts";
import { toFormSchema } from "../../forms/schema.ts";
import { ObjectFields } from "../../forms/schema-fields.tsx";
import { asArray, asObject, type JsonObject } from "../../json.ts";
import { useOrg } from "../../shell/org.ts";
import { DialogButton } from "../../ui/dialog.tsx";
import { Form } from "../../ui/fields.tsx";
import { Section } from "../../ui/layout.tsx";
import { ResultTable } from "../../ui/result-table.tsx";
import { counted } from "../../ui/words.ts";
import { AuthorForm } from "./author-form.tsx";
import { SchemaBrowser } from "./schema-browser.tsx";
import { SqlField } from "./sql-field.tsx";

export function QueryTab({ connection }: { connection: Connection }) {
  const { org } = useOrg();
  const navigate = useNavigate();
  const { environment, field } = useEnvironment(connection);
  const editor = useRef<HTMLDivElement>(null);
  const [sql, setSql] = useState("");
  const [parameters, setParameters] = useState<JsonObject>({});
  const [values, setValues] = useState<JsonObject>({});

  const run = useMutation({
    async mutationFn(statement: string) {
      const asked = { org, connection: connection.name, sql: statement, environment };
      // Only the server can tell a parameter from a colon inside a string, and only it knows the parameter's type.
      const { inputSchema } = statement.includes(":") ? await client.databases.parameters(asked) : { inputSchema: {} };
      const properties = asObject(asObject(inputSchema).properties);
      const names = Object.keys(properties);
      setParameters(properties);
      if (names.some((name) => !Object.hasOwn(parameters, name))) return null;
      const input = Object.fromEntries(names.map((name) => [name, values[name] ?? null]));
      const { output, columns } = await client.connections.query({ ...asked, input });
      return { read: { sql: statement, input }, environment, rows: asArray(output), columns };
    },
  });
  const result = run.data;
  useForgetResults(connection, run.reset);

  const save = (
    <DialogButton label="Save as an operation">
      {(close) => (
        <AuthorForm
          connection={connection.name}
          sql={sql}
          close={close}
          onSaved={(operation) => navigate({ to: ".", search: { tab: "operations", operation } })}
        />
      )}
    </DialogButton>
  );
  return (
    <div className="grid grid-cols-[minmax(0,1fr)] items-start gap-4 @3xl:grid-cols-[minmax(0,1fr)_19rem]">
      <div ref={editor} className="space-y-4">
        <Section title="Query" about="Queries here are read-only, and are logged like any other call." actions={save}>
          <Form submit="Run" state={run} onSubmit={() => run.mutate(sql)}>
            <SqlField
              value={sql}
              onChange={({ target }) => setSql(target.value)}
              hint="Write a parameter as :name. Ctrl+Enter runs the statement."
            />
            {result === null && (
              <p role="status">Fill in the parameters, then run the statement. An empty parameter is sent as null.</p>
            )}
            <div className="grid gap-4 empty:hidden sm:grid-cols-2">
              <ObjectFields
                whole
                schema={toFormSchema({ properties: parameters }, {})}
                defs={{}}
                value={values}
                onChange={(next) => setValues(asObject(next))}
              />
            </div>
            {field}
          </Form>
        </Section>
        {result && (
          <Section
            title="Result"
            about={result.rows.length === 0 ? "No rows." : counted(result.rows.length, "row")}
            actions={
              result.environment === "live" && (
                <PinAccount connection={connection} read={result.read} output={result.rows.slice(0, 100)} />
              )
            }
          >
            {result.rows.length > 0 && <ResultTable rows={result.rows} columns={result.columns} />}
          </Section>
        )}
      </div>
      <SchemaBrowser
        connection={connection.name}
        environment={environment}
        onPick={(statement) => {
          setSql(statement);
          run.mutate(statement);
          // On a narrow screen the tables are below the result.
          editor.current?.scrollIntoView({ block: "nearest" });
        }}
      />
    </div>
  );
}
