import { useState } from "react";
import { type Agent, type AgentVersion, client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { ClassBadge, Status } from "../ui/badge.tsx";
import type { ButtonLook } from "../ui/button.tsx";
import { AskForm, DialogButton } from "../ui/dialog.tsx";
import { CodeBlock } from "../ui/values.tsx";

interface Props {
  agent: Agent;
  version: AgentVersion;
}

function Changes({ close, ...props }: Props & { close: () => void }) {
  const { org } = useOrg();
  // Kept as it was when the dialog opened: a draft saved meanwhile must not ride on this yes.
  const [{ agent, version }] = useState(props);
  const gains = version.operations.filter(({ name }) => version.gains.includes(name));
  const newInstructions = version.instructions !== agent.liveInstructions;
  return (
    <AskForm
      submit={`Make version ${version.version} live`}
      close={close}
      run={() => client.agents.activate({ org, agent: agent.name, version: version.version })}
    >
      {gains.length === 0 && version.loses.length === 0 && <p>{agent.name} gains and loses no operation.</p>}
      {gains.length > 0 && (
        <h3 className="font-medium">
          {agent.name === "members" ? "Every Writer and Admin, and their assistants, gain" : `${agent.name} gains`}
        </h3>
      )}
      <ul className="space-y-1 empty:hidden">
        {gains.map((held) => (
          <li key={held.name}>
            <code>{held.name}</code> <ClassBadge of={held} /> {held.status !== "enabled" && <Status of={held.status} />}
          </li>
        ))}
      </ul>
      {version.loses.length > 0 && (
        <h3 className="font-medium">It loses these, and their waiting writes are cancelled</h3>
      )}
      <ul className="space-y-1 empty:hidden">
        {version.loses.map((name) => (
          <li key={name}>
            <code>{name}</code>
          </li>
        ))}
      </ul>
      {newInstructions && <h3 className="font-medium">Its instructions become</h3>}
      {newInstructions && <CodeBlock text={version.instructions || "(none)"} />}
    </AskForm>
  );
}

export const MakeLive = ({ label, look, ...props }: Props & { label: string; look?: ButtonLook }) => (
  <DialogButton label={label} look={look} title="Make this version live?">
    {(close) => <Changes {...props} close={close} />}
  </DialogButton>
);
