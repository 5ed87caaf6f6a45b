import { useQuery } from "@tanstack/react-query";
import { api, type Connection } from "../api.ts";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { ClassBadge } from "../ui/badge.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Disclosure, Exact, Fact, Facts } from "../ui/values.tsx";
import { Approved, Enabled, OfferedTo } from "./answers.tsx";
import { BodyCheck } from "./body-check.tsx";
import { BreakNotice } from "./breaks.tsx";
import { Controls } from "./controls.tsx";
import { ProofRecord, Prove, type ProveProps } from "./proof.tsx";
import { Revision } from "./revision.tsx";
import type { Suggestion } from "./suggestion.tsx";

const SOURCES = {
  served: "The system's own description",
  uploaded: "A description from elsewhere",
  authored: "Authored by hand",
};

/** Shows the form that enables the operation, unless the operation cannot be enabled now. */
function Enabling({ connection, operation, suggestion }: ProveProps) {
  const { TurnOn, labelsAreHints } = kinds[connection.kind];
  const { name, state, unsupported, listed, revised, version } = operation;
  const isOff = state !== "enabled";
  if (unsupported || state === "blocked") return null;
  if (TurnOn) return isOff && <TurnOn connection={connection.name} method={name} />;
  // The gate refuses to prove a tool that is gone, or whose change nobody has adopted.
  if (labelsAreHints && isOff && (!listed || revised)) return null;
  return <Prove key={version} connection={connection} operation={operation} suggestion={suggestion} />;
}

export function OperationPanel({
  connection,
  name,
  suggestion,
  suggestionError,
  onClose,
}: {
  connection: Connection;
  name: string;
  suggestion?: Suggestion | undefined;
  /** Why the suggestion that a link names could not be loaded. */
  suggestionError?: Error | null;
  onClose: () => void;
}) {
  const { org, may } = useOrg();
  const { builtIn } = kinds[connection.kind];
  // The operation is not refetched on window focus, because a proof must name the version that the person has read.
  const query = useQuery(
    api.operations.get.queryOptions({
      input: { org, connection: connection.name, operation: name },
      refetchOnWindowFocus: false,
    }),
  );
  return (
    <Dialog side title={<code>{name}</code>} onClose={onClose}>
      <Loaded query={query}>
        {(operation) => (
          <>
            {operation.summary && (
              <p>
                <Exact text={operation.summary} />
              </p>
            )}
            <Facts>
              <Fact name="Request">
                <code>
                  <Exact text={operation.route} />
                </code>{" "}
                <ClassBadge of={operation} />
              </Fact>
              <Fact name="Defined by">{builtIn ? "The integration" : SOURCES[operation.source]}</Fact>
              <Fact name="Enabled?">
                <Enabled operation={operation} />
              </Fact>
              <Fact name="Offered to">
                <OfferedTo operation={operation} />
              </Fact>
              <Fact name="Approved?">
                <Approved operation={operation} />
              </Fact>
              {operation.hasBodyCheck && (
                <Fact name="Body check">
                  <BodyCheck connection={connection} operation={operation} />
                </Fact>
              )}
            </Facts>
            {operation.description && (
              <Disclosure title="Description" open={operation.review.length > 0}>
                <Exact text={operation.description} />
              </Disclosure>
            )}
            <Revision connection={connection.name} operation={operation} />
            {operation.breaks.map((broken) => (
              <BreakNotice key={broken.path} reference={`${connection.name}.${name}`} broken={broken} />
            ))}
            {operation.unsupported && <Notice>{operation.unsupported}</Notice>}
            <Problem error={suggestionError} />
            {may("configure") && <Enabling connection={connection} operation={operation} suggestion={suggestion} />}
            {operation.proof && <ProofRecord proof={operation.proof} />}
            {may("configure") && <Controls connection={connection} operation={operation} />}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
