import { useMutation, useQuery } from "@tanstack/react-query";
import { api, client, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Check } from "../ui/checks.tsx";
import { Ask, DialogButton } from "../ui/dialog.tsx";
import { Section } from "../ui/layout.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Problem } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { Fact, Facts } from "../ui/values.tsx";
import { counted } from "../ui/words.ts";
import { PolicyForm, usePreview, WouldRun } from "./policy-form.tsx";

type PolicyState = Outputs["policy"]["get"];

function CurrentPolicy({ policy }: { policy: NonNullable<PolicyState["policy"]> }) {
  const { classes, delaySeconds, holders, dailyCount, setBy, setAt } = policy;
  return (
    <>
      <Facts>
        <Fact name="Classes">{classes.join(", ") || "None"}</Fact>
        <Fact name="Sent">{delaySeconds > 0 ? `After ${counted(delaySeconds / 60, "minute")}` : "At once"}</Fact>
        <Fact name="For">{holders?.join(", ") ?? "All agents, and members' assistants"}</Fact>
        <Fact name="Daily limit">{dailyCount ? `At most ${dailyCount}` : "Any number"}</Fact>
        <Fact name="Set by">
          {setBy}, <Time at={setAt} />
        </Fact>
      </Facts>
      <WouldRun query={usePreview(policy)} />
    </>
  );
}

/**
 * Renders the same section with or without a policy, so that an open form survives when a colleague sets or ends one.
 */
function Policy({ state }: { state: PolicyState }) {
  const { org } = useOrg();
  const { policy } = state;
  const actions = (
    <>
      <DialogButton label={policy ? "Change" : "Set a policy"} title={policy ? "Change the policy" : "Set a policy"}>
        {(close) => <PolicyForm state={state} close={close} />}
      </DialogButton>
      {policy && (
        <Ask
          label="End it"
          title={`End ${policy.name}?`}
          submit="End the policy"
          run={() => client.policy.remove({ org })}
        >
          <p>
            Every write will need a person's approval, including writes that the policy has approved but that are not
            sent yet.
          </p>
        </Ask>
      )}
    </>
  );
  return (
    <Section
      title={policy ? `${policy.name}, version ${policy.version}` : "Every write waits for a person"}
      about={
        policy
          ? "This policy lets some writes be sent without a person's approval."
          : "A policy can approve less important writes automatically. You will see which operations it covers before you save it."
      }
      actions={actions}
    >
      {policy && <CurrentPolicy policy={policy} />}
    </Section>
  );
}

function Rules({ organization }: { organization: Outputs["organizations"]["get"] }) {
  const update = useMutation(api.organizations.update.mutationOptions());
  const { secondPerson, freshSignIn } = { ...organization, ...(update.isPending && update.variables) };
  const org = organization.name;
  return (
    <Section title="Who approves" about="Any Approver, Writer or Admin, unless a connection names its approvers.">
      <div>
        <Check checked={secondPerson} onChange={(on) => update.mutate({ org, secondPerson: on })}>
          Someone other than the person who asked, or whose assistant did
        </Check>
        <Check checked={freshSignIn} onChange={(on) => update.mutate({ org, freshSignIn: on })}>
          For money, someone who has only just signed in
        </Check>
      </div>
      <Problem error={update.error} />
    </Section>
  );
}

export function ApprovalsTab() {
  const input = { org: useOrg().org };
  return (
    <>
      <Loaded query={useQuery(api.policy.get.queryOptions({ input }))}>{(state) => <Policy state={state} />}</Loaded>
      <Loaded query={useQuery(api.organizations.get.queryOptions({ input }))}>
        {(organization) => <Rules organization={organization} />}
      </Loaded>
    </>
  );
}
