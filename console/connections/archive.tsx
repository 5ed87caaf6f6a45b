import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { api, type Connection, client } from "../api.ts";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { inWords } from "../ui/badge.tsx";
import { AskForm, DialogButton } from "../ui/dialog.tsx";
import { Section } from "../ui/layout.tsx";
import { Loaded } from "../ui/loaded.tsx";

const erasedByArchiving = ({ kind }: Connection) => kinds[kind].archiveErases ?? "credential";

function ArchiveForm({ of, close }: { of: Connection; close: () => void }) {
  const connection = of.name;
  const { org } = useOrg();
  const navigate = useNavigate();
  // The list is refetched only after a refusal, so that the person confirms the same list that they read.
  const query = useQuery(
    api.connections.dependents.queryOptions({ input: { org, connection }, refetchOnWindowFocus: false, gcTime: 0 }),
  );
  async function archive(confirm: string) {
    await client.connections.archive({ org, connection, confirm });
    await navigate({ to: "/orgs/$org/connections", params: { org } });
  }
  return (
    <Loaded query={query}>
      {({ dependents, confirm }) => (
        <AskForm
          submit={dependents.length > 0 ? "Archive anyway" : "Archive"}
          look="danger"
          close={close}
          run={() => archive(confirm)}
        >
          <p>
            This cannot be undone: <code>{connection}</code>, its operations and its {erasedByArchiving(of)} are
            deleted, and its waiting writes are cancelled. To stop the connection temporarily, use Disable instead.
          </p>
          <h3 className="font-semibold">
            {dependents.length === 0
              ? "Nothing live depends on this connection"
              : `${dependents.length} depend on this connection`}
          </h3>
          {dependents.length > 0 && (
            <>
              <ul className="divide-y divide-line">
                {dependents.map(({ kind, name, via }) => (
                  <li key={`${kind} ${name}`} className="py-1">
                    <span className="text-muted">{inWords(kind)}</span> <code>{name}</code>
                    {via && (
                      <span className="text-muted">
                        , through <code>{via}</code>
                      </span>
                    )}
                  </li>
                ))}
              </ul>
              <p className="text-muted">
                Each of these will be broken until you make a version live that does not use this connection.
              </p>
            </>
          )}
        </AskForm>
      )}
    </Loaded>
  );
}

export const Archive = ({ connection }: { connection: Connection }) => (
  <Section
    title="Delete it for good"
    about={`Archiving deletes the connection and erases its ${erasedByArchiving(connection)}. The run log keeps its history.`}
    actions={
      <DialogButton label="Archive" title="Archive this connection?" look="danger">
        {(close) => <ArchiveForm of={connection} close={close} />}
      </DialogButton>
    }
  />
);
