import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Agent, api } from "../api.ts";
import { ReferenceLink } from "../resources/areas.tsx";
import { AddResources } from "../resources/grants/add-resources.tsx";
import { GrantTable } from "../resources/grants/grant-table.tsx";
import type { Grant } from "../resources/grants/terms.ts";
import { useOrg } from "../shell/org.ts";
import { Badge, Status } from "../ui/badge.tsx";
import { AskForm, DialogButton } from "../ui/dialog.tsx";
import { useEdit } from "../ui/edit.tsx";
import { SelectField } from "../ui/fields.tsx";
import { Section, SectionHeader } from "../ui/layout.tsx";
import { Empty, Loaded } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { saveAgent } from "./save.ts";

function ChooseScript({ agent, close }: { agent: Agent; close: () => void }) {
  const { org } = useOrg();
  const edit = useEdit({ script: agent.script });
  const [script, setScript] = useState(agent.script ?? "");
  const next = script || null;
  const save = () =>
    saveAgent(org, agent, next === edit.opened.script ? {} : { script: { seen: edit.seen.script, next } });
  return (
    <Loaded query={useQuery(api.scripts.list.queryOptions({ input: { org, limit: 1000 } }))}>
      {({ items }) => (
        <AskForm submit="Save as a draft" close={close} run={save}>
          <SelectField<string>
            label="Script"
            hint={items.length === 0 && "There is no script yet. Make one under Agents → Scripts."}
            options={{
              "": "None",
              ...Object.fromEntries(
                items.map(({ name, liveVersion }) => [name, liveVersion ? name : `${name} (not live)`]),
              ),
            }}
            value={script}
            onChange={setScript}
          />
          {edit.notice}
        </AskForm>
      )}
    </Loaded>
  );
}

export function ResourcesTab({ agent }: { agent: Agent }) {
  const { org, me, may } = useOrg();
  const save = may("configure")
    ? (next: Grant[], seen = agent.resources) => saveAgent(org, agent, { resources: { seen, next } })
    : undefined;
  return (
    <>
      <SectionHeader
        title="Operations and functions that it holds"
        about={
          agent.script
            ? "The agent can always call these. During a stage of its script, it can also call that stage's resources."
            : "The agent can call these and nothing else."
        }
        actions={save && <AddResources held={agent.resources} save={save} />}
      />
      {agent.operations.length > me.listedTools && (
        <Notice>
          The agent holds more than {me.listedTools} resources, so they are not listed as separate MCP tools. The agent
          finds them with <code>guide</code>, and calls them with <code>run</code>.
        </Notice>
      )}
      {agent.resources.length === 0 ? (
        <Empty title="This agent has no resources of its own">
          Add only what the agent's job needs. You can add enabled operations and live functions.
        </Empty>
      ) : (
        <GrantTable
          grants={agent.resources}
          standing={agent.operations}
          flags={(name) => agent.gains.includes(name) && <Badge tone="warn">Not live yet</Badge>}
          save={save}
        />
      )}
      {agent.triggers.map(
        ({ name, poll }) =>
          poll && (
            <p key={name} className="text-muted wrap-anywhere">
              The trigger <code>{name}</code> polls <code>{poll.call}</code>, so removing that read removes the trigger
              too.
            </p>
          ),
      )}
      {agent.loses.length > 0 && (
        <p className="text-muted">
          The agent keeps these until this draft is live: <code>{agent.loses.join(", ")}</code>
        </p>
      )}
      <Section
        title="Its script"
        about={
          agent.script ? (
            <>
              <ReferenceLink to={`scripts.${agent.script}`} />{" "}
              {agent.verdict?.chain?.some(({ kind, name }) => kind === "script" && name === agent.script) && (
                <Status of={agent.verdict.status} />
              )}
            </>
          ) : (
            "This agent has no script. A script leads an agent through a job, stage by stage."
          )
        }
        actions={
          save && (
            <DialogButton label="Choose a script">
              {(close) => <ChooseScript agent={agent} close={close} />}
            </DialogButton>
          )
        }
      />
    </>
  );
}
