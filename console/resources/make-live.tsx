import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { TriggerEffects } from "../agents/triggers/effects.tsx";
import { api, client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import type { ButtonLook } from "../ui/button.tsx";
import { AskForm, DialogButton } from "../ui/dialog.tsx";
import { isSame } from "../ui/edit.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { hasUnsavedEdits } from "../ui/unsaved.tsx";
import { ReferenceLink, type VersionId } from "./areas.tsx";
import { GrantEffects } from "./grant-effects.tsx";
import { TestResults } from "./tests/results.tsx";
import { RunTests, useTests } from "./tests/run-tests.tsx";
import { VersionDifference } from "./version-difference.tsx";

function Activation({ close, ...props }: { of: VersionId; close: () => void }) {
  const { org } = useOrg();
  // The version is fixed when the dialog opens, so that the confirmation cannot apply to a draft that was saved later.
  const [of] = useState(props.of);
  const { area, name, version } = of;
  const tests = useTests(area, name, () => version);
  const effects = useQuery(api[area].activation.queryOptions({ input: { org, name, version }, gcTime: 0 }));
  async function activate(replaces: number | null) {
    // The effects are checked again, because a new write may have started waiting since the dialog opened.
    const { data: now } = await effects.refetch({ throwOnError: true });
    if (!isSame(now, effects.data))
      throw new Error(
        "The effect of this version has changed since you opened this dialog, so nothing went live. Read the dialog again before you confirm.",
      );
    return client[area].activate({ org, name, version, replaces });
  }
  return (
    <Loaded query={effects}>
      {({ triggers, setsAsideDraft, toRun, ...activation }) => (
        <AskForm
          submit={`Make version ${version} live`}
          disabled={toRun.length > 0}
          close={close}
          run={() => activate(activation.liveVersion)}
        >
          {hasUnsavedEdits() && (
            <Notice tone="warn">
              Your unsaved edits on this page are not included in version {version}. To include them, cancel and save
              them first.
            </Notice>
          )}
          <GrantEffects {...activation} area={area} name={name} />
          {area === "agents" && <TriggerEffects agent={name} changes={triggers} />}
          {setsAsideDraft !== null && (
            <p>
              The draft, version {setsAsideDraft}, is set aside: edits will start from version {version}.
            </p>
          )}
          {toRun.length > 0 && (
            <>
              <Notice tone="warn">
                <p className="font-medium">This version cannot go live yet</p>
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
