import { useQuery } from "@tanstack/react-query";
import { api, client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Time } from "../ui/time.tsx";
import { CodeBlock } from "../ui/values.tsx";
import { counted, keysOf } from "../ui/words.ts";
import { ShapeTree } from "./shape-tree.tsx";

const OUTCOMES = { succeeded: "Succeeded", empty: "Returned nothing", failed: "Failed" };

export function RecentResponses({ connection, operation }: { connection: string; operation: string }) {
  const named = { org: useOrg().org, connection, operation };
  return (
    <Loaded query={useQuery(api.operations.responses.queryOptions({ input: named }))}>
      {({ shape, breaks, samples, proof, enabled, retentionDays }) => (
        <>
          <p className="text-muted">
            {enabled
              ? `The last few responses of each outcome are kept for ${counted(retentionDays, "day")}, without email addresses or phone, card and account numbers.`
              : "This organization keeps no responses. Their shapes (field names and types) are still recorded."}
          </p>
          {keysOf(OUTCOMES).map((outcome) => (
            <section key={outcome}>
              <h3 className="font-semibold">
                {OUTCOMES[outcome]}{" "}
                {samples[outcome].length === 0 && <span className="font-normal text-muted">· none kept</span>}
              </h3>
              {samples[outcome].map(({ at, body }, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: two can be of the same millisecond
                <details key={index}>
                  <summary className="py-1 text-muted">
                    <Time at={at} exactly />
                  </summary>
                  <CodeBlock text={JSON.stringify(body, null, 2) ?? "null"} />
                </details>
              ))}
            </section>
          ))}
          {proof && (
            <section>
              <h3 className="font-semibold">Kept for tests</h3>
              <details>
                <summary className="py-1 text-muted">
                  The numbers, ids, states and dates that its proof returned
                </summary>
                <CodeBlock text={JSON.stringify(proof.output, null, 2) ?? "null"} />
              </details>
            </section>
          )}
          {(proof || Object.values(samples).flat().length > 0) && (
            <Ask
              label="Erase them"
              buttonLook="danger"
              title="Erase these responses?"
              submit="Erase"
              look="danger"
              run={() => client.operations.eraseResponses(named)}
            >
              <p>
                This cannot be undone. The recorded shape is kept.
                {proof && " Tests will use values that are made up from it, in place of the proof's."}
              </p>
            </Ask>
          )}
          <section>
            <h3 className="font-semibold">Shape</h3>
            <ShapeTree shape={shape} breaks={breaks} />
          </section>
        </>
      )}
    </Loaded>
  );
}
