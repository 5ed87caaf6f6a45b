import { useQueryClient } from "@tanstack/react-query";
import { type DragEvent, useRef, useState } from "react";
import { api, client, errorCodeOf } from "../../api.ts";
import { readAsBase64 } from "../../forms/base64.ts";
import { useOrg } from "../../shell/org.ts";
import { Badge, type Tone } from "../../ui/badge.tsx";
import { Button, Spinner } from "../../ui/button.tsx";
import { Problem } from "../../ui/notice.tsx";
import { Exact } from "../../ui/values.tsx";
import { counted } from "../../ui/words.ts";
import { CharsetChoice, needsCharset } from "./charset-choice.tsx";
import { Warnings } from "./warnings.tsx";

const TONES = {
  Waiting: "plain",
  Reading: "warn",
  Added: "good",
  Replaced: "good",
  Unchanged: "plain",
  "Not added": "bad",
  "Not confirmed": "warn",
} satisfies Record<string, Tone>;

interface Upload {
  id: number;
  file: File;
  state: keyof typeof TONES;
  charset?: string;
  error?: Error | undefined;
  warnings?: string[];
}

const isUnfinished = ({ state }: Upload) => state === "Waiting" || state === "Reading";

/** If the answer is lost, or a proxy gives up waiting for it, the document may have been stored all the same. */
const isUnanswered = (error: Error) => error instanceof TypeError || errorCodeOf(error) === "unavailable";

/** Uploads one file at a time, in the order given, so that the later of two files with the same name wins. */
function useUploads(connection: string) {
  const { org } = useOrg();
  const queries = useQueryClient();
  const [uploads, setUploads] = useState<Upload[]>([]);
  const queue = useRef({ lastId: 0, done: Promise.resolve() });

  async function send({ id, file, charset }: Upload) {
    const note = (changes: Partial<Upload>) =>
      setUploads((all) => all.map((upload) => (upload.id === id ? { ...upload, ...changes } : upload)));
    note({ state: "Reading" });
    await readAsBase64(file)
      .then((base64) => client.documents.upload({ org, connection, name: file.name, base64, charset }))
      .then(
        ({ replaced, unchanged, warnings }) =>
          note({ state: unchanged ? "Unchanged" : replaced ? "Replaced" : "Added", warnings }),
        (error: Error) => note({ state: isUnanswered(error) ? "Not confirmed" : "Not added", error }),
      );
    void queries.invalidateQueries({ queryKey: api.documents.key() });
  }

  function enqueue(upload: Upload) {
    queue.current.done = queue.current.done.then(() => send(upload));
  }
  function add(files: FileList | null) {
    const added = [...(files ?? [])].map((file): Upload => ({ id: ++queue.current.lastId, file, state: "Waiting" }));
    setUploads((all) => [...all, ...added]);
    added.forEach(enqueue);
  }
  function retry({ id, file }: Upload, charset: string) {
    const again: Upload = { id, file, charset, state: "Waiting" };
    setUploads((all) => all.map((upload) => (upload.id === id ? again : upload)));
    enqueue(again);
  }
  return { uploads, add, retry, clear: () => setUploads([]) };
}

/** Puts first the uploads that need attention, and then those that are under way. */
const urgency = (upload: Upload) => (upload.error ? 3 : upload.warnings?.length ? 2 : isUnfinished(upload) ? 1 : 0);

/** The rows that show before the rest is folded away. One that needs attention always shows. */
const FIRST_ROWS = 5;

function Progress({ uploads, retry, clear }: Omit<ReturnType<typeof useUploads>, "add">) {
  const open = uploads.filter(isUnfinished).length;
  const count = (wanted: Upload["state"]) => uploads.filter(({ state }) => state === wanted).length;
  const [refused, unconfirmed] = [count("Not added"), count("Not confirmed")];
  const [showsAll, setShowsAll] = useState(false);
  const shown = uploads
    .toSorted((a, b) => urgency(b) - urgency(a))
    .filter(({ error, warnings }, at) => showsAll || at < FIRST_ROWS || error || warnings?.length);
  return (
    <div className="card">
      <div className="flex min-h-12 items-center justify-between gap-3 border-b border-line px-3">
        <p role="status" className="flex items-center gap-2 font-medium">
          {open > 0 && <Spinner />}
          {uploads.length - open - refused - unconfirmed} of {counted(uploads.length, "file")} uploaded
          {refused > 0 && `, ${refused} not added`}
          {unconfirmed > 0 && `, ${unconfirmed} not confirmed`}
        </p>
        {open === 0 && (
          <Button look="quiet" onClick={clear}>
            Dismiss
          </Button>
        )}
      </div>
      <ul aria-label="Uploads" className="divide-y divide-line">
        {shown.map(({ id, file, state, error, warnings }) => (
          <li key={id} className="space-y-2 px-3 py-2">
            <div className="flex items-start justify-between gap-3">
              <Exact text={file.name} />
              <Badge tone={TONES[state]}>{state}</Badge>
            </div>
            <Problem error={error} />
            {needsCharset(error) && <CharsetChoice choose={(charset) => retry({ id, file, state }, charset)} />}
            <Warnings of={warnings ?? []} />
          </li>
        ))}
      </ul>
      {shown.length < uploads.length && (
        <div className="border-t border-line p-1">
          <Button look="quiet" onClick={() => setShowsAll(true)}>
            Show {counted(uploads.length - shown.length, "more file")}
          </Button>
        </div>
      )}
    </div>
  );
}

export function Uploader({ connection }: { connection: string }) {
  const { add, ...progress } = useUploads(connection);
  const picker = useRef<HTMLInputElement>(null);
  const [over, setOver] = useState(false);
  const drag = (event: DragEvent) => {
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") add(event.dataTransfer.files);
  };
  return (
    <>
      <section
        aria-label="Upload documents"
        onDragOver={drag}
        onDragLeave={drag}
        onDrop={drag}
        className={`flex flex-wrap items-center justify-between gap-3 rounded-lg border border-dashed p-4 ${over ? "border-accent bg-sunken" : "border-muted"}`}
      >
        <div className="min-w-0 flex-1 basis-56">
          <p className="font-semibold">Drop PDF, Word, Excel, CSV, HTML, Markdown or text files here</p>
          <p className="mt-1 text-muted">
            Agents that hold this knowledge base can read them immediately. A new file replaces any document with the
            same name.
          </p>
        </div>
        <Button look="primary" onClick={() => picker.current?.click()}>
          Choose files
        </Button>
        <input
          ref={picker}
          type="file"
          hidden
          multiple
          accept=".md,.markdown,.txt,.text,.html,.htm,.pdf,.docx,.xlsx,.xls,.csv,.tsv"
          onChange={({ target }) => {
            add(target.files);
            target.value = "";
          }}
        />
      </section>
      {progress.uploads.length > 0 && <Progress {...progress} />}
    </>
  );
}
