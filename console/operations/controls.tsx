import { type Connection, client, type Operation } from "../api.ts";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { Ask, AskForm, DialogButton } from "../ui/dialog.tsx";
import { ApprovalForm } from "./approval-form.tsx";
import { useClassFields } from "./class-fields.tsx";
import { RecentResponses } from "./recent-responses.tsx";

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

export function Controls({ connection, operation }: Props) {
  const { org } = useOrg();
  const { name, state, offeredTo } = operation;
  const { AuthorForm, builtIn } = kinds[connection.kind];
  const named = { org, connection: connection.name, operation: name };
  const effect = `Its waiting writes will be cancelled. ${offeredTo.length > 0 ? `This stops ${offeredTo.join(", ")} from calling it.` : "No agent holds it."}`;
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
          <p>The operation is turned off immediately, and stays off until it is proved again. {effect}</p>
        </Ask>
      )}
      {state === "blocked" ? (
        <Ask label="Unblock" title={`Unblock ${name}?`} submit="Unblock" run={() => client.operations.unblock(named)}>
          <p>The operation stays off, but can be proved and enabled again.</p>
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
          <p>The operation is turned off immediately, and cannot be enabled until a person unblocks it. {effect}</p>
        </Ask>
      )}
    </div>
  );
}
