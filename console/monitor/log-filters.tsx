import { useNavigate, useSearch } from "@tanstack/react-router";
import { X } from "lucide-react";
import { inWords } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import { type FormValues, SearchBox, Select, TextField } from "../ui/fields.tsx";
import { Time } from "../ui/time.tsx";
import { keysOf, oneOf } from "../ui/words.ts";

const KINDS = { "": "Everything", call: "Calls", write: "Steps of writes", run: "Runs and stages", change: "Changes" };
const OUTCOMES: Record<string, string> = {
  "": "Any outcome",
  ...Object.fromEntries(
    [
      ...["succeeded", "refused", "failed"],
      ...["pending", "approved", "sent", "unknown", "cancelled", "expired", "revoked"],
      ...["waiting", "started", "held", "skipped", "not_accepted", "unsigned", "dropped"],
    ].map((outcome) => [outcome, inWords(outcome)]),
  ),
};

const TIMES = { from: "From", to: "Before" };
const NAMES = { actor: "Who", connection: "Connection", operation: "Operation", runId: "Run", writeId: "Write" };
const MORE = { ...TIMES, ...NAMES };
const FIELD_PROPS = {
  actor: { placeholder: "An agent, a name or an email address" },
  connection: { placeholder: "finance", pattern: "[a-z][a-z0-9_]*" },
  operation: { placeholder: "finance.getInvoice", pattern: "\\w+\\.[\\w$]+" },
  runId: { placeholder: "run_…", pattern: "[\\w\\-]+" },
  writeId: { placeholder: "wr_…", pattern: "[\\w\\-]+" },
};

const toIso = (text = "") => (Number.isNaN(Date.parse(text)) ? undefined : new Date(text).toISOString());

/** Converts an ISO time to the local format that a `datetime-local` field takes. */
const toLocalInput = (iso: string | undefined) =>
  iso && new Date(Date.parse(iso) - new Date(iso).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export function useLogFilter() {
  const url = useSearch({ from: "__root__" });
  const param = (name: string) => url[name] || undefined;
  return {
    search: param("search"),
    kind: oneOf(keysOf(KINDS), url.kind ?? "") || undefined,
    outcome: param("outcome"),
    from: toIso(url.from),
    to: toIso(url.to),
    actor: param("actor"),
    connection: param("connection"),
    operation: param("operation"),
    runId: param("runId"),
    writeId: param("writeId"),
  };
}

export function LogFilters() {
  const filter = useLogFilter();
  const navigate = useNavigate();
  const set = (changes: Partial<Record<string, string>>) =>
    navigate({ to: ".", search: (rest) => ({ ...rest, ...changes }), replace: true, resetScroll: false });
  const apply = (field: FormValues) =>
    set({
      ...Object.fromEntries(keysOf(NAMES).map((name) => [name, field(name).trim()])),
      from: toIso(field("from")),
      to: toIso(field("to")),
    });

  return (
    <div className="flex flex-wrap gap-2">
      <SearchBox name="search" label="Search operations, actions and details" />
      <Select
        aria-label="Kind"
        className="w-auto"
        options={KINDS}
        value={filter.kind ?? ""}
        onChange={(kind) => set({ kind })}
      />
      <Select
        aria-label="Outcome"
        className="w-auto"
        options={OUTCOMES}
        value={filter.outcome ?? ""}
        onChange={(outcome) => set({ outcome })}
      />
      <Ask label="More filters" title="Filter the log" submit="Apply" run={apply}>
        <div className="grid gap-4 sm:grid-cols-2">
          {keysOf(TIMES).map((name) => (
            <TextField
              key={name}
              label={TIMES[name]}
              name={name}
              type="datetime-local"
              defaultValue={toLocalInput(filter[name])}
            />
          ))}
          {keysOf(NAMES).map((name) => (
            <TextField key={name} label={NAMES[name]} name={name} defaultValue={filter[name]} {...FIELD_PROPS[name]} />
          ))}
        </div>
      </Ask>
      <div className="flex basis-full flex-wrap gap-2 empty:hidden">
        {keysOf(MORE).map((name) => {
          const value = filter[name];
          return (
            value && (
              <Button key={name} className="max-w-full font-normal" onClick={() => set({ [name]: undefined })}>
                <span className="sr-only">Remove the filter</span>
                <span className="truncate">
                  <span className="text-muted">{MORE[name]}</span>{" "}
                  {name in TIMES ? <Time at={value} exactly /> : <code>{value}</code>}
                </span>
                <X size={14} className="shrink-0" aria-hidden />
              </Button>
            )
          );
        })}
      </div>
    </div>
  );
}
