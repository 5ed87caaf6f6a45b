// Work on a function or a script between saves. It survives a change of tab, and leaving the page asks first.
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import type { Outputs } from "../api.ts";
import { asArray, asObject } from "../json.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Unsaved } from "../ui/unsaved.tsx";
import type { Resource } from "./areas.tsx";
import { sortedJson } from "./sorted-json.ts";

type Saved = Outputs["functions"]["save"];

/** What a save said about one place. */
export interface Remark {
  tone: "bad" | "warn";
  message: string;
  line?: number | undefined;
  stage?: string | undefined;
  path?: string;
}

export function remarksOf(error: Error | null, saved: Saved | undefined): Remark[] {
  const issues = asArray(asObject(asObject(error).data).issues).map(asObject);
  return [
    ...issues.map(
      ({ message, line, path }): Remark => ({
        tone: "bad",
        message: String(message),
        line: Number(line) || undefined,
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

/** `body` is what a save would send now. At the first render it is taken to be `version`. */
export function useDraft<Body>(body: Body, version: number, send: (body: Body) => Promise<Saved>) {
  const fields = useRef<HTMLDivElement>(null);
  const text = sortedJson(body);
  const [base, setBase] = useState({ version, text });
  const saving = useMutation({
    async mutationFn(sent: Body) {
      const saved = await send(sent);
      setBase({ version: saved.version, text: sortedJson(sent) });
      return saved;
    },
  });
  const unsaved = text !== base.text;

  /** Gives the version that holds the work, or nothing if it could not be saved. */
  async function save(): Promise<number | undefined> {
    const controls = fields.current?.querySelectorAll<HTMLInputElement>("input, textarea, select") ?? [];
    if (saving.isPending || ![...controls].every((control) => control.reportValidity())) return undefined;
    return unsaved ? (await saving.mutateAsync(body).catch(() => undefined))?.version : base.version;
  }
  return { fields, version: base.version, unsaved, save, saving };
}

interface DraftProps<Body> {
  draft: ReturnType<typeof useDraft<Body>>;
  /** Absent before the first save. */
  newest?: Resource;
  hidden?: boolean;
  children: ReactNode;
}

export function Draft<Body>({ draft, newest, hidden = false, children }: DraftProps<Body>) {
  const { fields, version, unsaved, save, saving } = draft;
  const editable = useOrg().may("configure");
  return (
    <>
      <Unsaved when={unsaved} keptAcrossTabs />
      <div ref={fields} hidden={hidden} className="space-y-4">
        {newest && newest.version > version && !saving.isPending && (
          <Notice tone="warn" action={<Button onClick={() => location.reload()}>Load it</Button>}>
            {newest.createdBy} has saved version {newest.version}. What you see here began as version {version}, and
            saving it leaves their changes out.
          </Notice>
        )}
        {children}
        {editable && (
          <div className="sticky bottom-0 z-10 space-y-2 border-t border-line bg-page py-3">
            <Problem error={saving.error} />
            <div className="flex flex-wrap items-center gap-3">
              <Button look="primary" disabled={!unsaved} busy={saving.isPending} onClick={save}>
                Save as a draft
              </Button>
              <span role="status" className={unsaved ? "text-warn" : "text-muted"}>
                {unsaved ? "Unsaved changes" : version > 0 && `Saved as version ${version}`}
              </span>
            </div>
          </div>
        )}
      </div>
    </>
  );
}
