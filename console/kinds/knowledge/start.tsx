import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, type Connection } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Section } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { counted } from "../../ui/words.ts";

export function Start({ connection: { name, enabledCount } }: { connection: Connection }) {
  const { org } = useOrg();
  const documents = useQuery(api.documents.list.queryOptions({ input: { org, connection: name, limit: 1 } }));
  return (
    <Section
      title="Documents"
      about="Upload contracts, policies or manuals. Then enable search and getDocument, and give them to an agent."
    >
      <Loaded query={documents}>
        {({ total }) => (
          <div className="flex flex-wrap items-center gap-2">
            <Link to="." search={{ tab: "documents" }} className={`button ${total === 0 ? "button-primary" : ""}`}>
              {total === 0 ? "Upload documents" : `See ${counted(total, "document")}`}
            </Link>
            {total > 0 && enabledCount === 0 && (
              <Link to="." search={{ tab: "operations" }} className="button button-primary">
                Enable its operations
              </Link>
            )}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
