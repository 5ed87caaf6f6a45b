import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { api, type Connection, pages } from "../api.ts";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { ClassBadge } from "../ui/badge.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { SearchBox, Select } from "../ui/fields.tsx";
import { Empty, List } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { keysOf, oneOf } from "../ui/words.ts";
import { Approved, Enabled, OfferedTo } from "./answers.tsx";
import { OperationPanel } from "./operation-panel.tsx";
import { useLinkedSuggestion } from "./suggestion.tsx";

const STATES = {
  "": "All states",
  enabled: "Enabled",
  candidate: "Candidates",
  suspended: "Suspended",
  revoked: "Revoked",
  blocked: "Blocked",
};

export function OperationsTab({ connection }: { connection: Connection }) {
  const { org, may } = useOrg();
  const { AuthorForm, builtIn } = kinds[connection.kind];
  const [search] = useUrlState("search");
  const [stateText, setState] = useUrlState("state");
  const [opened, open] = useUrlState("operation");
  const [suggestionId] = useUrlState("suggestion");
  const suggested = useLinkedSuggestion(connection.name, opened, suggestionId);
  const navigate = useNavigate();
  const closePanel = () =>
    void navigate({
      to: ".",
      search: ({ operation: _operation, suggestion: _suggestion, ...rest }) => rest,
      replace: true,
      resetScroll: false,
    });
  const state = oneOf(keysOf(STATES), stateText) ?? "";
  const filter = { org, connection: connection.name, search: search || undefined, state: state || undefined };
  const query = useInfiniteQuery(
    api.operations.list.infiniteOptions({ ...pages(filter), placeholderData: keepPreviousData }),
  );

  const empty =
    connection.operationCount > 0 ? (
      <Empty title="No operation matches">Try fewer words, or all states.</Empty>
    ) : (
      <Empty
        title="No operations yet"
        action={
          may("configure") && (
            <Link to="." search={{ tab: "overview" }} className="button button-primary">
              {builtIn ? "Go to its account" : "Go to Discover"}
            </Link>
          )
        }
      >
        {builtIn
          ? "The methods appear here once Countersign has reached the account."
          : "Discover lists what the system offers."}
        {AuthorForm && " You can also author an operation yourself."}
      </Empty>
    );

  return (
    <>
      <div className="flex flex-wrap gap-2">
        <SearchBox name="search" label="Search operations" />
        <Select aria-label="State" className="w-auto" options={STATES} value={state} onChange={setState} />
        {may("configure") && AuthorForm && (
          <DialogButton label="Author an operation">
            {(close) => <AuthorForm connection={connection.name} close={close} onSaved={open} />}
          </DialogButton>
        )}
      </div>
      <List query={query} empty={empty}>
        {(operations) => (
          <Table
            rows={operations}
            keyOf={({ name }) => name}
            columns={{
              operation: ({ name, route, summary }) => (
                <>
                  <button type="button" className="link text-left font-medium" onClick={() => open(name)}>
                    <code>{name}</code>
                  </button>
                  <p className="line-clamp-2 text-xs text-muted wrap-anywhere">
                    {route !== name && <code>{route}</code>}
                    {route !== name && summary && " · "}
                    {summary}
                  </p>
                </>
              ),
              class: (operation) => <ClassBadge of={operation} />,
              "enabled?": (operation) => <Enabled operation={operation} />,
              "offered to": (operation) => <OfferedTo operation={operation} />,
              "approved?": (operation) => <Approved operation={operation} />,
            }}
          />
        )}
      </List>
      {opened && (suggested.isFetched || !suggested.isEnabled) && (
        <OperationPanel
          key={opened}
          connection={connection}
          name={opened}
          suggestion={suggested.data}
          suggestionError={suggested.error}
          onClose={closePanel}
        />
      )}
    </>
  );
}
