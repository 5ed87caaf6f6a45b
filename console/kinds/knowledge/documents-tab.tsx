import { useInfiniteQuery } from "@tanstack/react-query";
import { api, type Connection, client, type Outputs, pages } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { Ask } from "../../ui/dialog.tsx";
import { SearchBox } from "../../ui/fields.tsx";
import { Empty, List } from "../../ui/loaded.tsx";
import { Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { Exact } from "../../ui/values.tsx";
import { counted } from "../../ui/words.ts";
import { DocumentPanel } from "./document-panel.tsx";
import { Uploader } from "./uploader.tsx";

type Row = Outputs["documents"]["list"]["items"][number];

const FORMATS: Record<Row["format"], string> = {
  markdown: "Markdown",
  text: "Text",
  html: "HTML",
  pdf: "PDF",
  word: "Word",
  csv: "CSV",
  excel: "Excel",
};

const formatSize = (bytes: number) =>
  bytes < 1024 ** 2 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;

export function DocumentsTab({ connection: { name: connection } }: { connection: Connection }) {
  const { org, may } = useOrg();
  const admin = may("configure");
  const [search] = useUrlState("search");
  const [openedId, show] = useUrlState("document");
  const query = useInfiniteQuery(
    api.documents.list.infiniteOptions(pages({ org, connection, search: search || undefined })),
  );
  const total = query.data?.pages[0]?.total ?? 0;

  const actions = ({ id, name }: Row) => (
    <>
      <Button look="quiet" onClick={() => show(id)}>
        View
      </Button>
      <Ask
        label="Delete"
        buttonLook="quiet"
        title="Delete this document?"
        submit="Delete"
        look="danger"
        run={() => client.documents.remove({ org, connection, documentId: id })}
      >
        <p>
          Agents will immediately lose access to{" "}
          <strong>
            <Exact text={name} />
          </strong>
          . This cannot be undone.
        </p>
      </Ask>
    </>
  );
  const empty = search ? (
    <Empty title="No name or title matches">To search inside the documents, use Data preview.</Empty>
  ) : (
    <Empty title="No document yet">
      {admin ? "Upload documents, then enable search under Operations." : "An Admin can upload documents."}
    </Empty>
  );

  return (
    <>
      {admin && <Uploader connection={connection} />}
      {(total > 0 || search) && (
        <div className="flex flex-wrap items-center justify-between gap-3">
          <SearchBox name="search" label="Find by name or title" />
          {query.data && <p className="text-muted">{counted(total, "document")}</p>}
        </div>
      )}
      <List query={query} empty={empty}>
        {(rows) => (
          <Table
            rows={rows}
            keyOf={({ id }) => id}
            columns={{
              document: ({ name, title, warnings }) => (
                <>
                  <Exact text={name} />
                  {title !== name && (
                    <p className="text-xs text-muted">
                      <Exact text={title} />
                    </p>
                  )}
                  {warnings.map((warning) => (
                    <p key={warning} className="max-w-md text-xs text-warn">
                      <Exact text={warning} />
                    </p>
                  ))}
                </>
              ),
              type: ({ format }) => FORMATS[format],
              size: ({ size }) => <span className="whitespace-nowrap tabular-nums">{formatSize(size)}</span>,
              uploaded: ({ updatedAt }) => <Time at={updatedAt} />,
            }}
            actions={admin && actions}
          />
        )}
      </List>
      {admin && openedId && (
        <DocumentPanel key={openedId} connection={connection} documentId={openedId} close={() => show("")} />
      )}
    </>
  );
}
