import type { ReactNode } from "react";
import type { Outputs } from "../../api.ts";
import { ExactRequest } from "../../approvals/exact-request.tsx";
import { WriteValues } from "../../approvals/wording.tsx";
import { sortedJson } from "../../json.ts";
import { Logs } from "../../runs/logs.tsx";
import { RunLink } from "../../runs/run-link.tsx";
import { Status } from "../../ui/badge.tsx";
import { Difference } from "../../ui/difference.tsx";
import { Notice, Problem } from "../../ui/notice.tsx";
import { Output } from "../../ui/output.tsx";
import { Disclosure } from "../../ui/values.tsx";
import { counted } from "../../ui/words.ts";
import type { Tests } from "./run-tests.tsx";
import { UsedStandIns } from "./stand-ins.tsx";

type Result = Outputs["functions"]["test"]["results"][number];

function Details({ result: { passed, error, expected, output, logs, writes, standIns, runId } }: { result: Result }) {
  return (
    <>
      <Problem error={error} />
      {!passed && !error && (
        <>
          <p className="text-bad">The output (+) is not the expected one (−).</p>
          <Difference before={sortedJson(expected)} after={sortedJson(output)} />
        </>
      )}
      {passed && runId && <Output of={output} />}
      <Logs lines={logs} />
      <UsedStandIns list={standIns} />
      {writes.map((write, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a prepared write has no id, and the list never changes
        <Disclosure key={index} title={`Prepared, not sent: ${write.operation}`}>
          <WriteValues write={write} />
          <ExactRequest write={write} />
        </Disclosure>
      ))}
    </>
  );
}

export function TestResults({
  tests: { data, error },
  action,
}: {
  tests: Tests;
  action?: (result: Result, index: number) => ReactNode;
}) {
  if (!data) return <Problem error={error} />;
  const { results, version, passed } = data;
  const failed = results.filter((result) => !result.passed).length;
  return (
    <>
      <Notice tone={passed ? "good" : "bad"}>
        {results.length === 0 && "This version holds nothing that needs a test."}
        {results.length > 0 &&
          `Version ${version}: ${passed ? `${counted(results.length, "test")} passed` : `${failed} of ${counted(results.length, "test")} failed`}.`}
      </Notice>
      {results.map((result, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two tests can share a name, and the list never changes
        <div key={index} className="card space-y-3 p-3">
          <div className="flex flex-wrap items-center gap-2">
            <h3 className="min-w-0 font-medium wrap-anywhere">{result.name}</h3>
            <Status of={result.passed ? "passed" : "failed"} />
            <span className="ml-auto">{result.runId && <RunLink runId={result.runId}>Timeline</RunLink>}</span>
          </div>
          <Details result={result} />
          {action?.(result, index)}
        </div>
      ))}
    </>
  );
}
