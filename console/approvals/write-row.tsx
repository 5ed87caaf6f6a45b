import { Link } from "@tanstack/react-router";
import type { Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Status } from "../ui/badge.tsx";
import { Time } from "../ui/time.tsx";
import { Exact } from "../ui/values.tsx";
import { Flags } from "./flags.tsx";
import { describeOrigin, WritesOfRun } from "./origin.tsx";
import { callerName, previewValues, Sentence } from "./wording.tsx";

const PREVIEW_LENGTH = 200;

interface WriteRowProps {
  write: Write;
  /** The list shows only one run, so the row does not link to the run's writes. */
  inRun: boolean;
  selected?: boolean;
  onSelect?: (() => void) | undefined;
}

export function WriteRow({ write, inRun, selected, onSelect }: WriteRowProps) {
  const { org } = useOrg();
  return (
    <li className="flex hover:bg-page">
      {onSelect && (
        <label className="py-3.5 pl-4">
          <input
            type="checkbox"
            className="block size-4"
            aria-label={`Select ${write.operation}, ${write.writeId}`}
            checked={selected}
            onChange={onSelect}
          />
        </label>
      )}
      <div className="min-w-0 flex-1">
        <Link
          to="/orgs/$org/approvals/$writeId"
          params={{ org, writeId: write.writeId }}
          className="block space-y-1 px-4 pt-3 pb-1 -outline-offset-2 last:pb-3"
        >
          <div className="flex flex-wrap items-baseline gap-x-2 gap-y-1">
            <span className="font-medium">
              <Sentence write={write} />
            </span>
            {!onSelect && <Status of={write.status} />}
            <Flags write={write} />
            <span className="text-xs text-muted sm:ml-auto">
              {write.sentence && `${callerName(write.requestedBy)}, `}
              <Time at={write.createdAt} />
            </span>
          </div>
          <p className="line-clamp-2 text-muted">
            <Exact text={previewValues(write, PREVIEW_LENGTH)} />
          </p>
        </Link>
        {write.runId && (!inRun || describeOrigin(write)) && (
          <p className="px-4 pb-3 text-xs text-muted wrap-anywhere">
            {inRun ? (
              "Asked for"
            ) : (
              <WritesOfRun runId={write.runId} waiting={write.status === "pending"}>{`In ${write.runId}`}</WritesOfRun>
            )}{" "}
            {describeOrigin(write)}
          </p>
        )}
      </div>
    </li>
  );
}
