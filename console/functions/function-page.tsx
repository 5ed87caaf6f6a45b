import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { lazy, Suspense, useMemo, useRef, useState } from "react";
import { api, client, type Outputs } from "../api.ts";
import { collectRemarks, Draft, Reloadable, Remarks, useDraft } from "../resources/draft.tsx";
import { HoldingsTab } from "../resources/holdings-tab.tsx";
import { keyed, unkeyed } from "../resources/keyed.ts";
import { ResourcePage } from "../resources/resource-page.tsx";
import { useSignatures } from "../resources/signatures.ts";
import { useTests } from "../resources/tests/run-tests.tsx";
import { TestPanel } from "../resources/tests/test-panel.tsx";
import { useOrg } from "../shell/org.ts";
import { LoadedPage, Loading } from "../ui/loaded.tsx";
import type { EditorHandle } from "./code-editor.tsx";
import { SignaturesPanel } from "./signatures-panel.tsx";

const CodeEditor = lazy(() => import("./code-editor.tsx"));

function FunctionEditor({ stored, hidden }: { stored: Outputs["functions"]["get"]; hidden: boolean }) {
  const { org, may } = useOrg();
  const { name } = stored;
  const editor = useRef<EditorHandle>(null);
  const [source, setSource] = useState(stored.source);
  const [list, setList] = useState(() => stored.tests.map(keyed));
  const draft = useDraft({ source, tests: unkeyed(list) }, stored.version, (body) =>
    client.functions.save({ org, name, ...body }),
  );
  const tests = useTests("functions", name, draft.save);
  const { error, data } = draft.saving;
  const remarks = useMemo(() => collectRemarks(error, data), [error, data]);
  const signatures = useSignatures().data ?? [];
  return (
    <Draft draft={draft} area="functions" stored={stored} hidden={hidden}>
      <div className="grid items-start gap-4 xl:grid-cols-[minmax(0,1fr)_20rem]">
        <div className="min-w-0 space-y-2">
          <Suspense fallback={<Loading />}>
            <CodeEditor
              ref={editor}
              source={source}
              readOnly={!may("configure")}
              signatures={signatures}
              remarks={remarks}
              onChange={setSource}
              onSave={draft.save}
            />
          </Suspense>
          <p className="text-xs text-muted">
            The comment describes the function to agents, and the parameter's type defines its input. Ctrl+Space
            completes a name. To leave the editor, press Escape and then Tab.
          </p>
          <Remarks of={remarks.filter(({ tone }) => tone === "warn")} />
        </div>
        <SignaturesPanel insert={may("configure") ? (text) => editor.current?.insert(text) : undefined} />
      </div>
      <TestPanel
        list={list}
        onChange={setList}
        tests={tests}
        unsaved={draft.unsaved}
        inputSchema={stored.inputSchema}
        held={stored.operations}
      />
    </Draft>
  );
}

export function FunctionPage() {
  const { org, name } = useParams({ from: "/orgs/$org/agents/functions/$name" });
  return (
    <LoadedPage query={useQuery(api.functions.get.queryOptions({ input: { org, name }, gcTime: 0 }))}>
      {(stored) => (
        <ResourcePage
          key={name}
          area="functions"
          resource={stored}
          about={stored.description}
          tabs={{ code: "Code", resources: "Resources" }}
        >
          {(tab) => (
            <>
              <Reloadable>
                <FunctionEditor stored={stored} hidden={tab !== "code"} />
              </Reloadable>
              {tab === "resources" && (
                <HoldingsTab
                  resource={stored}
                  about="A function holds exactly what its code calls. An agent that holds the function does not get these resources itself."
                />
              )}
            </>
          )}
        </ResourcePage>
      )}
    </LoadedPage>
  );
}
