import { useMutation } from "@tanstack/react-query";
import { type Connection, client } from "../api.ts";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Section } from "../ui/layout.tsx";
import { Problem } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { Exact, Fact, Facts } from "../ui/values.tsx";
import { counted } from "../ui/words.ts";
import { AccountCheck } from "./account-check.tsx";
import { ApprovalRules } from "./approval-rules.tsx";
import { Archive } from "./archive.tsx";
import { AddTest, LoginSection } from "./login/login-section.tsx";
import { ACCESS_LEVELS, RulesForm } from "./rules.tsx";

function Switch({ connection: { name, disabled } }: { connection: Connection }) {
  const { org } = useOrg();
  const flip = useMutation({
    mutationFn: () => client.connections[disabled ? "enable" : "disable"]({ org, connection: name }),
  });
  return (
    <Section
      title={disabled ? "This connection refuses every call" : "Stop every call"}
      about={
        disabled
          ? "Enabling the connection makes everything work as it did before."
          : "Disabling refuses every call at once and changes nothing else. Waiting writes are not cancelled."
      }
      actions={
        <Button look={disabled ? "primary" : "danger"} busy={flip.isPending} onClick={() => flip.mutate()}>
          {disabled ? "Enable" : "Disable"}
        </Button>
      }
    >
      <Problem error={flip.error} />
    </Section>
  );
}

function Summary({ connection }: { connection: Connection }) {
  const { may } = useOrg();
  const { kind, discovery, accessLevel, rateLimit, successCondition, probeMinutes } = connection;
  const edit = (
    <DialogButton label="Access and limits">
      {(close) => <RulesForm connection={connection} close={close} />}
    </DialogButton>
  );
  return (
    <Section title="Connection" actions={may("configure") && edit}>
      <Facts>
        <Fact name="Kind">{kinds[kind].label}</Fact>
        <Fact name="Operations">
          {connection.enabledCount} of {connection.operationCount} enabled
        </Fact>
        {discovery && kinds[kind].address && (
          <Fact name="Discovered">
            {discovery.title || "Untitled"}, <Time at={discovery.at} />
            {discovery.url && (
              <>
                , from <code>{discovery.url}</code>
              </>
            )}
          </Fact>
        )}
        {discovery?.account && (
          <Fact name="Account reached">
            <Exact text={discovery.account} />
          </Fact>
        )}
        {kinds[kind].address && <Fact name="Access level">{ACCESS_LEVELS[accessLevel]}</Fact>}
        <Fact name="Probes">{probeMinutes === null ? "Off" : `After ${counted(probeMinutes, "idle minute")}`}</Fact>
        {rateLimit && (
          <Fact name="Rate limit">
            {counted(rateLimit.calls, "call")} in {counted(rateLimit.seconds, "second")}
          </Fact>
        )}
        {successCondition && (
          <Fact name="Success needs">
            <code>{successCondition.path}</code> to be{" "}
            {successCondition.equals === null ? (
              "absent or empty"
            ) : (
              <code>{JSON.stringify(successCondition.equals)}</code>
            )}
          </Fact>
        )}
      </Facts>
    </Section>
  );
}

export function OverviewTab({ connection }: { connection: Connection }) {
  const admin = useOrg().may("configure");
  const { Start, address } = kinds[connection.kind];
  return (
    <div className="grid items-start gap-4 @4xl:grid-cols-2">
      <div className="min-w-0 space-y-4">
        {address && <LoginSection connection={connection} environment="live" login={connection} />}
        {admin && <Start connection={connection} kind={kinds[connection.kind]} />}
        {connection.test && <LoginSection connection={connection} environment="test" login={connection.test} />}
        {admin && address && <AddTest connection={connection} />}
      </div>
      <div className="min-w-0 space-y-4">
        <Summary connection={connection} />
        {address && <ApprovalRules connection={connection} />}
        {address && <AccountCheck key={connection.loginVersion} connection={connection} />}
        {admin && <Switch connection={connection} />}
        {admin && <Archive connection={connection} />}
      </div>
    </div>
  );
}
