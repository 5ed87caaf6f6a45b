// Saves a draft of each function, script and agent that differs from the server's. Going live is a person's step.
import { z } from "zod";
import { differingTriggers } from "../../catalog/triggers.ts";
import type { Area, Configuration } from "../../configuration/schema.ts";
import { asArray, asObject } from "../../platform/json.ts";
import { warningSchema } from "../../resources/grants.ts";
import { triggerInWords } from "../../triggers/describe.ts";
import type { Applying } from "./applying.ts";
import type { Wanted } from "./read.ts";
import { expandResources, type WantedResource } from "./references.ts";
import { isSame, normalizeText, resourceFiles } from "./render.ts";
import { difference } from "./report.ts";

type Resource = Configuration[Area][number];

const activationSchema = z.object({ toRun: z.array(z.object({ name: z.string(), advice: z.string() })) });
const savedSchema = z.object({ warnings: z.array(warningSchema) });

/** Returns the path of a resource's page in the console. */
export const resourcePage = (area: Area, name: string) =>
  area === "agents" ? `/agents/${name}` : `/agents/${area}/${name}`;

/**
 * Returns a resource without the differences that do not matter: line endings, order, and shorthand for a whole
 * connection.
 */
function normalized(resource: Resource, enabledOn: (connection: string) => string[]): Resource {
  if ("source" in resource) return { ...resource, source: normalizeText(resource.source).trimEnd() };
  if (!("stages" in resource)) {
    const { resources, triggers = [], ...rest } = resource;
    return { ...rest, resources: expandResources(resources, enabledOn), ...(triggers.length > 0 && { triggers }) };
  }
  const stages = resource.stages.map((stage) =>
    stage.call ? stage : { ...stage, resources: expandResources(stage.resources ?? [], enabledOn) },
  );
  return { ...resource, stages };
}

/** Names each trigger that a save adds, changes or removes. Cron in a difference is easy to misread, so it uses words. */
async function describeTriggers(was: Resource | undefined, next: Resource): Promise<string[]> {
  const triggersIn = (resource: Resource | undefined) =>
    (resource && "triggers" in resource && resource.triggers) || [];
  return Array.fromAsync(differingTriggers(triggersIn(was), triggersIn(next)), async ({ name, before, after }) => {
    const change = after
      ? `${before ? "Changes" : "Adds"} the trigger ${name}: ${await triggerInWords(after)}`
      : `Removes the trigger ${name}`;
    return before?.webhook && !after?.webhook
      ? `${change}. Once this draft is live, its URL and secret stop working for good.`
      : change;
  });
}

/** Runs a draft's tests if they are all that it still needs. Returns what remains to be done before it can go live. */
async function prepare({ server }: Applying, { area, resource: { name } }: WantedResource, passed: boolean | null) {
  const advice = async () => (await server.get(`/${area}/${name}/activation`, activationSchema)).toRun;
  const toRun = await advice();
  const isOwn = toRun.length === 1 && toRun[0]?.name === `${area}.${name}`;
  if (!isOwn || passed !== null) return toRun.map((each) => `${each.name} ${each.advice}.`);
  const { results } = await server.ask("POST", `/${area}/${name}/test`);
  const failures = asArray(results)
    .map(asObject)
    .filter((result) => !result.passed);
  return failures.map((result) => `Its test fails (${result.name}): ${result.reason}`);
}

/** Saves the drafts in the given order, and reports each draft as waiting for a person. */
export async function applyResources(applying: Applying, wanted: Wanted, ordered: WantedResource[]): Promise<void> {
  const { server, report, before, missing } = applying;
  const connections = new Map(
    [...before.configuration.connections, ...wanted.connections].map((each) => [each.name, each]),
  );
  const enabledOn = (connection: string) =>
    connections.get(connection)?.operations.flatMap(({ name, state }) => (state === "enabled" ? name : [])) ?? [];
  const onServer = new Map<string, Resource>(
    (["functions", "scripts", "agents"] as const).flatMap((area) =>
      before.configuration[area].map((each): [string, Resource] => [`${area}.${each.name}`, each]),
    ),
  );
  const drafts = new Map(before.drafts.map(({ area, name, passed }) => [`${area}.${name}`, passed]));

  for (const each of ordered) {
    const { area, uses } = each;
    const { place, ...written } = each.resource;
    const [reference, page] = [`${area}.${written.name}`, resourcePage(area, written.name)];
    const existing = onServer.get(reference);
    const [was, next] = [existing && normalized(existing, enabledOn), normalized(written, enabledOn)];

    if (!isSame(was, next)) {
      const lacking = uses.find((used) => missing.has(used) || missing.has(used.split(".", 1).join()));
      const textOf = (resource: Resource) => Object.values(resourceFiles(area, resource)).join("\n");
      const details = [...(was ? difference(textOf(was), textOf(next)) : []), ...(await describeTriggers(was, next))];
      const { name: _name, ...body } = "source" in written ? written : next;
      async function save() {
        // The reported difference is against this version, so a draft that someone has saved since is not overwritten.
        const baseVersion = before.versions[reference] ?? 0;
        // An export may hold a version that was saved before a mistake in one of its calls could be found.
        const leniency = area === "agents" ? {} : { keepMistakes: true };
        const { warnings } = savedSchema.parse(
          await server.ask("PUT", `/${area}/${written.name}`, { ...body, baseVersion, ...leniency }),
        );
        // A resource that is not enabled or live yet is already listed as waiting for a person.
        const shown = warnings.filter(({ code }) => code !== "not_enabled");
        details.push(...shown.map(({ line, message }) => `Warning${line ? ` at line ${line}` : ""}: ${message}`));
      }
      if (lacking)
        report.wait(`Apply again to save ${reference}`, page, [`It needs ${lacking}, which is not there yet.`]);
      if (lacking || !(await report.make(`Save a draft of ${reference}`, { place, page, details }, save))) {
        if (!existing) missing.add(reference);
        continue;
      }
      drafts.set(reference, null);
    }
    const passed = drafts.get(reference);
    if (passed !== undefined)
      report.wait(`Make ${reference} live`, page, report.dryRun ? [] : await prepare(applying, each, passed));
  }
}
