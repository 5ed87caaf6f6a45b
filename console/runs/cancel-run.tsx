import { client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";

export function CancelWaitingRun({ runId }: { runId: string }) {
  const { org, may } = useOrg();
  if (!may("call")) return null;
  return (
    <Ask
      label="Cancel the run…"
      title="Cancel this run?"
      submit="Cancel the run"
      dismiss="Keep waiting"
      look="danger"
      run={() => client.runs.cancel({ org, runId })}
    >
      <p>The run ends here, and cannot be resumed.</p>
      <p>
        Its pending writes stay in Approvals, and are still sent if someone approves them. Refuse any that should not
        be.
      </p>
    </Ask>
  );
}
