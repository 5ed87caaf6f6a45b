import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Connection, client } from "../api.ts";
import { isNumber, listLeaves } from "../json.ts";
import { useOrg } from "../shell/org.ts";
import { Status } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Edit, pick } from "../ui/edit.tsx";
import { SelectField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { Fact, Facts, ValuesTable } from "../ui/values.tsx";

const MAX_CHOICES = 300;

interface PinProps {
  connection: Connection;
  /** The Live read that gave `output`. */
  read: { input: unknown } & ({ operation: string } | { sql: string });
  output: unknown;
}

/** A button that pins one value from a read's output as the connection's account check. */
export function PinAccount({ connection, read, output }: PinProps) {
  const { org } = useOrg();
  const values = new Map(
    listLeaves(output)
      .flatMap(([path, value]) => (typeof value === "string" || isNumber(value) ? [[path, value] as const] : []))
      .slice(0, MAX_CHOICES),
  );
  const [chosen, choose] = useState("");
  const [first = ""] = values.keys();
  const path = values.has(chosen) ? chosen : first;
  if (values.size === 0) return null;
  return (
    <Edit
      label="Pin as the account check"
      title="Pin a value that shows the account"
      submit="Pin"
      current={pick(connection, ["accountCheck"])}
      save={(_field, { seen }) =>
        client.connections.pinAccount({
          seen,
          org,
          connection: connection.name,
          ...read,
          path,
          value: values.get(path) ?? "",
        })
      }
    >
      {() => (
        <>
          <SelectField
            label="Value"
            options={Object.fromEntries([...values].map(([at, value]) => [at, `${at}: ${String(value).slice(0, 80)}`]))}
            value={path}
            onChange={choose}
            hint="Choose a value that never changes and that you have confirmed elsewhere, such as the company's name."
          />
          <p>
            Whenever the address or credential changes, Countersign repeats this read before any other call. A different
            value stops the connection.
          </p>
        </>
      )}
    </Edit>
  );
}

export function AccountCheck({ connection }: { connection: Connection }) {
  const { name, account, accountCheck, disabled } = connection;
  const { org, may } = useOrg();
  const run = useMutation(api.connections.runAccountCheck.mutationOptions());
  const failure = account.state === "due" ? account.failure : undefined;
  const named = { org, connection: name };
  if (!accountCheck) {
    return (
      <Section
        title="Account check"
        about="No account check is set up. A credential for the wrong account still returns valid data. To catch that, run a read and pin a value that identifies your account."
      />
    );
  }
  const actions = (
    <>
      <Button
        look={failure ? "primary" : "plain"}
        busy={run.isPending}
        disabled={disabled}
        onClick={() => run.mutate(named)}
      >
        {failure ? "Try again" : "Check now"}
      </Button>
      <Ask
        label="Unpin"
        title="Remove the account check?"
        submit="Unpin"
        run={() => client.connections.unpinAccount(named)}
      >
        <p>
          Countersign will no longer check which account a new credential reaches. Saving a new credential will then
          cancel the waiting writes.
        </p>
      </Ask>
    </>
  );
  return (
    <Section title="Account check" actions={may("configure") && actions}>
      {failure && !run.error && (
        <Notice tone="bad">
          The connection is stopped, because the pinned read failed <Time at={failure.at} />. {failure.message}
        </Notice>
      )}
      <Problem error={run.error} />
      {run.isSuccess && account.state === "passed" && (
        <Notice tone="good">The connection reaches the pinned account.</Notice>
      )}
      {account.state === "differs" && (
        <Notice
          tone="bad"
          action={
            may("configure") && (
              <Ask
                label="Accept this account"
                title="Accept the other account?"
                submit="Accept"
                look="danger"
                run={() => client.connections.acceptAccount({ ...named, value: account.found })}
              >
                <p>
                  Agents will work in <ValuesTable of={account.found} /> from now on. Waiting writes will be cancelled.
                </p>
              </Ask>
            )
          }
        >
          The connection is stopped: it now reaches <ValuesTable of={account.found} />. Enter the right credential, or
          accept this account.
        </Notice>
      )}
      <Facts>
        <Fact name="State">
          <Status of={failure ? "failed" : account.state} /> {failure && "The check is also retried before each call."}
          {account.state === "due" && !failure && "The check has not run with the new address or credential yet."}
        </Fact>
        <Fact name="Pinned value">
          <ValuesTable of={accountCheck.value} />
        </Fact>
        <Fact name="From">
          <code>{accountCheck.path || "The answer"}</code> of <code>{accountCheck.read}</code>
        </Fact>
      </Facts>
    </Section>
  );
}
