import { useState } from "react";
import { client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { AskForm, DialogButton } from "../ui/dialog.tsx";
import type { VersionId } from "./areas.tsx";
import { VersionDifference } from "./version-difference.tsx";

function DiscardForm({ close, ...props }: { of: VersionId; close: () => void }) {
  const { org } = useOrg();
  // The version is fixed when the dialog opens, so that a colleague's newer draft is never discarded unseen.
  const [of] = useState(props.of);
  const { area, name, version } = of;
  return (
    <AskForm
      submit={`Discard version ${version}`}
      look="danger"
      close={close}
      run={() => client[area].discard({ org, name, version })}
    >
      <p>
        Future edits will start from the live version, without the changes below. The draft stays listed under Versions.
      </p>
      <VersionDifference of={of} />
    </AskForm>
  );
}

export const DiscardDraft = ({ of }: { of: VersionId }) => (
  <DialogButton label="Discard draft" title="Discard this draft?">
    {(close) => <DiscardForm of={of} close={close} />}
  </DialogButton>
);
