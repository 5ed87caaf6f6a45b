// Holds the unsaved edits of a function or a script. They survive a change of tab, and leaving the page asks for
// confirmation.
import { useMutation } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect, useReducer, useRef, useState } from "react";
import type { Outputs } from "../api.ts";
import { asArray, asObject, sortedJson } from "../json.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { ChangedMeanwhile } from "../ui/edit.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Unsaved } from "../ui/unsaved.tsx";
import { counted } from "../ui/words.ts";
import type { Area, Resource } from "./areas.tsx";
import { VersionDifference } from "./version-difference.tsx";

type Saved = Outputs["functions"]["save"];

/** An error or a warning from a save, with the line, stage or path that it is about. */
export interface Remark {
  tone: "bad" | "warn";
  message: string;
  line?: number | undefined;
  stage?: string | undefined;
  path?: string;
}

export function collectRemarks(error: Error | null, saved: Saved | undefined): Remark[] {
  const issues = asArray(asObject(asObject(error).data).issues).map(asObject);
  return [
    ...issues.map(
      ({ message, line, stage, path }): Remark => ({
        tone: "bad",
        message: String(message),
        line: Number(line) || undefined,
        stage: typeof stage === "string" ? stage : undefined,
        path: String(path),
      }),
    ),
    ...(saved?.warnings ?? []).map((warning): Remark => ({ ...warning, tone: "warn" })),
  ];
}

export const Remarks = ({ of }: { of: Remark[] }) =>
  of.map(({ tone, message, line }) => (
    <Notice key={`${line} ${message}`} tone={tone}>
      {line && `Line ${line}: `}
      {message}
    </Notice>
  ));

function placeOf({ line, stage, path }: Remark): string {
  if (line) return `Line ${line}: `;
  if (stage) return `Stage ${stage}: `;
  return path && path !== "source" ? `${path}: ` : "";
}

/** Lists a save's errors in the page's flow. In the bar that stays on screen, they would cover the controls above it. */
const SaveErrors = ({ errors }: { errors: Remark[] }) =>
  errors.length > 0 && (
    <Notice tone="bad">
      <ul aria-label="Errors" className="list-disc space-y-1 pl-5">
        {[...new Set(errors.map((error) => placeOf(error) + error.message))].map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </Notice>
  );

/**
 * Tracks unsaved edits and saves them. `body` is what a save would send now. At the first render, `body` must be the
 * content of `version`.
 */
export function useDraft<Body>(
  body: Body,
  version: number,
  send: (body: Body & { baseVersion: number }) => Promise<Saved>,
) {
  const fields = useRef<HTMLDivElement>(null);
  const text = sortedJson(body);
  const [base, setBase] = useState({ version, text });
  const saving = useMutation({
    async mutationFn(sent: Body) {
      const saved = await send({ ...sent, baseVersion: base.version });
      setBase({ version: saved.version, text: sortedJson(sent) });
      return saved;
    },
  });
  const unsaved = text !== base.text;

  /** Saves any unsaved edits. Returns the version that has them, or undefined if they could not be saved. */
  async function save(): Promise<number | undefined> {
    const controls = fields.current?.querySelectorAll<HTMLInputElement>("input, textarea, select") ?? [];
    if (saving.isPending || ![...controls].every((control) => control.reportValidity())) return undefined;
    return unsaved ? (await saving.mutateAsync(body).catch(() => undefined))?.version : base.version;
  }
  /** Lets the next save replace this version, which the person has now seen. */
  const startFrom = (seen: number) => setBase({ ...base, version: seen });
  return { fields, version: base.version, unsaved, save, saving, startFrom };
}

const Reload = createContext(() => {});

/** Wraps an editor, so that its `Draft` can reset the editor to the stored version. */
export function Reloadable({ children }: { children: ReactNode }) {
  const [loads, reload] = useReducer((count: number) => count + 1, 0);
  return (
    <Reload key={loads} value={reload}>
      {children}
    </Reload>
  );
}

interface DraftProps<Body> {
  draft: ReturnType<typeof useDraft<Body>>;
  area: Area;
  /** The stored version that edits start from. It is absent before the first save. */
  stored?: Resource;
  hidden?: boolean;
  children: ReactNode;
}

export function Draft<Body>({ draft, area, stored, hidden = false, children }: DraftProps<Body>) {
  const { fields, version, unsaved, save, saving } = draft;
  const editable = useOrg().may("configure");
  const reload = use(Reload);
  const errors = collectRemarks(saving.error, undefined);
  // Just after a save, `stored` has not been refetched yet, and is older than the editor's version.
  const isOutdated =
    stored !== undefined && stored.version !== version && stored.latestVersion >= version && !saving.isPending;
  useEffect(() => {
    if (isOutdated && !unsaved) reload();
  }, [isOutdated, unsaved, reload]);
  return (
    <>
      <Unsaved when={unsaved} keptAcrossTabs />
      <div ref={fields} hidden={hidden} className="space-y-4">
        {isOutdated && unsaved && (
          <ChangedMeanwhile onKeep={() => draft.startFrom(stored.version)}>
            <VersionDifference of={{ area, name: stored.name, version: stored.version }} against={version} />
            <Button onClick={reload}>Drop my changes and load version {stored.version}</Button>
          </ChangedMeanwhile>
        )}
        {children}
        <SaveErrors errors={errors} />
        {editable && (
          <div className="sticky bottom-0 z-10 space-y-2 border-t border-line bg-page py-3">
            {errors.length === 0 && <Problem error={saving.error} />}
            <div className="flex flex-wrap items-center gap-3">
              <Button look="primary" disabled={!unsaved} busy={saving.isPending} onClick={save}>
                Save as a draft
              </Button>
              <span role="status" className={unsaved ? "text-warn" : "text-muted"}>
                {unsaved ? "Unsaved changes" : version > 0 && `Saved as version ${version}`}
              </span>
              {errors.length > 0 && (
                <span className="text-bad">The last save failed with {counted(errors.length, "error")}.</span>
              )}
            </div>
          </div>
        )}
      </div>
    </>
  );
}
