import { useInfiniteQuery } from "@tanstack/react-query";
import { api, pages } from "../api.ts";
import { kinds } from "../kinds/kinds.ts";
import { ReferenceLink } from "../resources/areas.tsx";
import { useOrg } from "../shell/org.ts";
import { ClassBadge } from "../ui/badge.tsx";
import { Empty, List } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";

export function MissingMethodsTab() {
  const query = useInfiniteQuery(api.integrations.missingMethods.infiniteOptions(pages({ org: useOrg().org })));
  const empty = (
    <Empty title="No method is missing">
      A call is listed here when an agent makes it through a custom connection and the provider's built-in integration
      has no method for it.
    </Empty>
  );
  return (
    <List query={query} empty={empty}>
      {(rows) => (
        <Table
          rows={rows}
          keyOf={({ operation }) => operation}
          columns={{
            operation: ({ operation, route }) => (
              <>
                <ReferenceLink to={operation} />
                <p className="text-xs text-muted wrap-anywhere">
                  <code>{route}</code>
                </p>
              </>
            ),
            "missing from": ({ provider }) => kinds[provider].label,
            class: (row) => <ClassBadge of={row} />,
            calls: ({ calls }) => calls.toLocaleString("en"),
            "last called": ({ lastCalledAt }) => <Time at={lastCalledAt} />,
          }}
        />
      )}
    </List>
  );
}
