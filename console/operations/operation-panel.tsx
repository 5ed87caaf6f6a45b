import { useQuery } from "@tanstack/react-query";
import { api, type Connection, client, type Operation } from "../api.ts";
import { TurnOn } from "../kinds/built-in/turn-on.tsx";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { ClassBadge } from "../ui/badge.tsx";
import { Ask, AskForm, Dialog, DialogButton } from "../ui/dialog.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure, Exact, Fact, Facts } from "../ui/values.tsx";
import { Approved, Enabled, OfferedTo } from "./answers.tsx";
import { ApprovalForm } from "./approval-form.tsx";
import { BreakNotice } from "./breaks.tsx";
import { useClassFields } from "./class-fields.tsx";
import { ProofRecord, Prove } from "./proof.tsx";
import { RecentResponses } from "./recent-responses.tsx";
import { Revision } from "./revision.tsx";

const SOURCES = {
  served: "The system's own description",
  uploaded: "A description from elsewhere",
  authored: "Authored by hand",
};

interface Props {
  connection: Connection;
  operation: Operation;
}

function ClassForm({ connection, operation, close }: Props & { close: () => void }) {
  const { org } = useOrg();
  const { choice, fields } = useClassFields(operation, false);
  return (
    <AskForm
      submit="Save"
      close={close}
      run={() => client.operations.classify({ org, connection: connection.name, operation: operation.name, ...choice })}
    >
      {fields}
    </AskForm>
  );
}

function Controls({ connection, operation }: Props) {
  const { org } = useOrg();
  const { name, state, offeredTo } = operation;
  const { AuthorForm, builtIn } = kinds[connection.kind];
  const named = { org, connection: connection.name, operation: name };
  const effect = `Its waiting writes are cancelled. ${offeredTo.length > 0 ? `This stops ${offeredTo.join(", ")} from calling it.` : "No agent holds it."}`;
  return (
    <div className="flex flex-wrap gap-2 border-t border-line pt-4">
      <DialogButton label="Show recent responses" title="Recent responses">
        {() => <RecentResponses connection={connection.name} operation={name} />}
      </DialogButton>
      {state === "enabled" && !(builtIn && operation.class === "read") && (
        <DialogButton label="Change class">
          {(close) => <ClassForm connection={connection} operation={operation} close={close} />}
        </DialogButton>
      )}
      {state === "enabled" && operation.class !== "read" && (
        <DialogButton label="Approval" title={`How ${name} is approved`}>
          {(close) => <ApprovalForm connection={connection} operation={operation} close={close} />}
        </DialogButton>
      )}
      {operation.source === "authored" && AuthorForm && (
        <DialogButton label="Redefine" title={`Redefine ${name}`}>
          {(close) => <AuthorForm connection={connection.name} existing={operation} close={close} />}
        </DialogButton>
      )}
      {state === "enabled" && (
        <Ask
          label="Revoke"
          buttonLook="danger"
          title={`Revoke ${name}?`}
          submit="Revoke"
          look="danger"
          run={() => client.operations.revoke(named)}
        >
          <p>It is off at once, until it is proved again. {effect}</p>
        </Ask>
      )}
      {state === "blocked" ? (
        <Ask label="Unblock" title={`Unblock ${name}?`} submit="Unblock" run={() => client.operations.unblock(named)}>
          <p>It stays off, but can be proved and enabled again.</p>
        </Ask>
      ) : (
        <Ask
          label="Block"
          buttonLook="danger"
          title={`Block ${name}?`}
          submit="Block"
          look="danger"
          run={() => client.operations.block(named)}
        >
          <p>It is off at once, and cannot be enabled until a person unblocks it. {effect}</p>
        </Ask>
      )}
    </div>
  );
}

/** The way to enable it, where there is one. */
function Enabling({ connection, operation }: { connection: Connection; operation: Operation }) {
  const { builtIn, labelsAreHints } = kinds[connection.kind];
  const { name, state, unsupported, listed, revised, version } = operation;
  const isOff = state !== "enabled";
  if (unsupported || state === "blocked") return null;
  if (builtIn) return isOff && <TurnOn connection={connection.name} method={name} />;
  // The gate refuses to prove a tool that is gone, or whose change nobody has adopted.
  if (labelsAreHints && isOff && (!listed || revised)) return null;
  return <Prove key={version} connection={connection} operation={operation} />;
}

export function OperationPanel({
  connection,
  name,
  onClose,
}: {
  connection: Connection;
  name: string;
  onClose: () => void;
}) {
  const { org, may } = useOrg();
  const { builtIn } = kinds[connection.kind];
  // Not refreshed behind the reader's back: a proof names the version that is on show.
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
                <Enabled operation={operation} connection={connection} />
              </Fact>
              <Fact name="Offered to">
                <OfferedTo operation={operation} />
              </Fact>
              <Fact name="Approved?">
                <Approved operation={operation} />
              </Fact>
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
            {may("configure") && <Enabling connection={connection} operation={operation} />}
            {operation.proof && <ProofRecord proof={operation.proof} />}
            {may("configure") && <Controls connection={connection} operation={operation} />}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
