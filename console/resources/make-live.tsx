import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { ClassBadge, Status } from "../ui/badge.tsx";
import type { ButtonLook } from "../ui/button.tsx";
import { AskForm, DialogButton } from "../ui/dialog.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { ReferenceLink, type VersionId } from "./areas.tsx";
import { TestResults } from "./tests/results.tsx";
import { RunTests, useTests } from "./tests/run-tests.tsx";
import { VersionDifference } from "./version-difference.tsx";

function HolderChange({ holder, gains, loses }: Outputs["agents"]["activation"]["changes"][number]) {
  const says = (verb: string) =>
    holder === "members" ? `Every Writer and Admin, and their assistants, ${verb}` : `${holder} ${verb}s`;
  return (
    <div className="space-y-1 wrap-anywhere">
      {gains.length > 0 && <h3 className="font-medium">{says("gain")}</h3>}
      <ul className="space-y-1 empty:hidden">
        {gains.map((held) => (
          <li key={held.name}>
            <code>{held.name}</code> <ClassBadge of={held} /> {held.status !== "enabled" && <Status of={held.status} />}
          </li>
        ))}
      </ul>
      {loses.length > 0 && <h3 className="font-medium">{says("lose")} these, whose waiting writes are cancelled</h3>}
      <ul className="space-y-1 empty:hidden">
        {loses.map((name) => (
          <li key={name}>
            <code>{name}</code>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Activation({ close, ...props }: { of: VersionId; close: () => void }) {
  const { org } = useOrg();
  // Kept as it was when the dialog opened: a draft saved meanwhile must not ride on this yes.
  const [of] = useState(props.of);
  const { area, name, version } = of;
  const tests = useTests(area, name, () => version);
  return (
    <Loaded query={useQuery(api[area].activation.queryOptions({ input: { org, name, version }, gcTime: 0 }))}>
      {({ changes, toRun }) => (
        <AskForm
          submit={`Make version ${version} live`}
          disabled={toRun.length > 0}
          close={close}
          run={() => client[area].activate({ org, name, version })}
        >
          {changes.length === 0 && <p>Nobody gains or loses an operation.</p>}
          {changes.map((change) => (
            <HolderChange key={change.holder} {...change} />
          ))}
          {toRun.length > 0 && (
            <>
              <Notice tone="warn">
                <p className="font-medium">It cannot go live yet</p>
                <ul>
                  {toRun.map((each) => (
                    <li key={each.name}>
                      {each.name === `${area}.${name}` ? <code>{each.name}</code> : <ReferenceLink to={each.name} />}{" "}
                      {each.advice}.
                    </li>
                  ))}
                </ul>
              </Notice>
              <RunTests tests={tests} label="Run the tests" />
            </>
          )}
          <TestResults tests={tests} />
          <VersionDifference of={of} />
        </AskForm>
      )}
    </Loaded>
  );
}

export const MakeLive = ({ of, label, look }: { of: VersionId; label: string; look?: ButtonLook }) => (
  <DialogButton label={label} look={look} title="Make this version live?">
    {(close) => <Activation of={of} close={close} />}
  </DialogButton>
);
