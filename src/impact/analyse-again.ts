// Each version is stored with its lineage. When a release improves the analysis, its migration marks the stored
// versions, and the server analyses them again before it answers any request. Their source does not change.
import { grantKey } from "../catalog/grants.ts";
import type { FunctionBody, ScriptBody } from "../catalog/versions.ts";
import type { Db } from "../platform/store/store.ts";
import type { Lineage } from "./lineage/lineage.ts";
import { lineageOfScript } from "./lineage/of-script.ts";

async function computeLineage(body: FunctionBody | ScriptBody): Promise<Lineage> {
  if (body.kind === "script") {
    const stages = body.stages.map((stage) => ({ ...stage, call: stage.call && grantKey(stage.call) }));
    return lineageOfScript({ stages, output: body.output }, (key) => ({ key }));
  }
  return (await import("./lineage/of-function.ts")).lineageWithCalls(body.source, body.calls);
}

/** Recomputes the lineage of each marked version. Several nodes may run this at once, since all get the same result. */
export async function analyseMarkedVersions(db: Db): Promise<void> {
  const marked = await db
    .selectFrom("versions")
    .select(["resourceId", "version"])
    .where("needsAnalysis", "=", 1)
    .execute();
  for (const id of marked) {
    const { body } = await db
      .selectFrom("versions")
      .select("body")
      .where((row) => row.and(id))
      .executeTakeFirstOrThrow();
    if (body.kind === "agent") continue;
    await db
      .updateTable("versions")
      .set({ body: JSON.stringify({ ...body, lineage: await computeLineage(body) }), needsAnalysis: 0 })
      .where((row) => row.and(id))
      .execute();
  }
}
