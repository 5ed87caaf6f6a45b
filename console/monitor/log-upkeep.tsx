// How long the log is kept, and whether it is as it was written.
import { useMutation, useQuery } from "@tanstack/react-query";
import { api, client, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Copyable } from "../ui/copy.tsx";
import { Ask, DialogButton } from "../ui/dialog.tsx";
import { Form, TextField } from "../ui/fields.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { Fact, Facts } from "../ui/values.tsx";
import { counted } from "../ui/words.ts";

export function Retention() {
  const { org, may } = useOrg();
  const { data, error } = useQuery(api.log.retention.queryOptions({ input: { org } }));
  if (!data) return <Problem error={error} />;
  const { days, from, minimumDays, noticeDays } = data;
  return (
    <>
      <p className="text-muted">
        {days === null ? "Entries are kept for good." : `Entries are kept for ${counted(days, "day")}.`}
        {from && Date.parse(from) > Date.now() && (
          <>
            {" "}
            Removal begins <Time at={from} />.
          </>
        )}
      </p>
      {may("configure") && (
        <Ask
          label="Retention"
          title="How long to keep the log"
          submit="Save"
          run={(field) => client.log.retain({ org, days: field("days") ? Number(field("days")) : null })}
        >
          <TextField
            label="Days"
            name="days"
            type="number"
            min={minimumDays}
            step="any"
            defaultValue={days ?? ""}
            hint={`At least ${minimumDays}. Leave it empty to keep every entry.`}
          />
          <p className="text-muted">
            Older entries are deleted for good. A shorter time than now deletes nothing for {counted(noticeDays, "day")}
            , so that there is time to export them. The charts and the access report lose nothing.
          </p>
        </Ask>
      )}
    </>
  );
}

function Result({ result }: { result: Outputs["log"]["verify"] }) {
  const { intact, findings, findingCount, checked, unsealed, sealedLate, pruned, sealedSince, anchor } = result;
  return (
    <>
      {intact ? (
        <Notice tone={anchor ? "good" : "plain"}>
          {anchor ? "Every sealed entry is as it was written." : "Nothing is sealed yet. That takes up to a minute."}
        </Notice>
      ) : (
        <Notice tone="bad">
          <p className="font-semibold">The log is not intact: {counted(findingCount, "finding")}.</p>
          {findings.map(({ message }) => (
            <p key={message}>{message}</p>
          ))}
        </Notice>
      )}
      {sealedLate > 0 && (
        <Notice tone="warn">
          Sealed over an hour late: {sealedLate}. Unless the server was down then, find out why.
        </Notice>
      )}
      <Facts>
        <Fact name="Checked">{checked.toLocaleString("en")}</Fact>
        <Fact name="Not sealed yet">{unsealed.toLocaleString("en")}</Fact>
        <Fact name="Past retention">{pruned.toLocaleString("en")}</Fact>
        {sealedSince && (
          <Fact name="Sealed since">
            <Time at={sealedSince} exactly />
          </Fact>
        )}
      </Facts>
      {intact && anchor && (
        <>
          <p className="text-muted">Keep this anchor outside Countersign, for the next check.</p>
          <Copyable label="Anchor" text={anchor} />
        </>
      )}
    </>
  );
}

function Check() {
  const { org } = useOrg();
  const check = useMutation(api.log.verify.mutationOptions());
  return (
    <>
      <Form
        submit="Check"
        state={check}
        onSubmit={(field) => check.mutate({ org, anchor: field("anchor").trim() || undefined })}
      >
        <p className="text-muted">This finds entries that were altered, removed or inserted after they were sealed.</p>
        <TextField
          label="Anchor from an earlier check"
          name="anchor"
          hint="Optional. With it, a log that was set back to an older copy is found too."
        />
      </Form>
      {check.data && <Result result={check.data} />}
    </>
  );
}

export const Verify = () => (
  <DialogButton label="Verify" title="Verify the log">
    {() => <Check />}
  </DialogButton>
);
