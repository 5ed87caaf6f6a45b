import { useMutation } from "@tanstack/react-query";
import { api, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Copyable } from "../ui/copy.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Form, TextField } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { Fact, Facts } from "../ui/values.tsx";
import { counted } from "../ui/words.ts";

function Result({ result }: { result: Outputs["log"]["verify"] }) {
  const { intact, findings, findingCount, checked, unsealed, sealedLate, pruned, sealedSince, anchor } = result;
  return (
    <>
      {intact ? (
        <Notice tone={anchor ? "good" : "plain"}>
          {anchor ? "No sealed entry has been changed." : "No entry is sealed yet. Sealing takes up to a minute."}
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
          Entries sealed more than an hour late: {sealedLate}. Unless the server was down at the time, find out why.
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
          <p className="text-muted">
            This anchor identifies the log as it is now. Store it outside Countersign, and enter it at the next check.
          </p>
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
        <p className="text-muted">
          Every minute, Countersign seals new log entries so that tampering can be detected. This check finds entries
          that were altered, removed or inserted after sealing.
        </p>
        <TextField
          label="Anchor from an earlier check"
          name="anchor"
          hint="Optional. With an anchor, the check also detects a log that was replaced by an older copy."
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
