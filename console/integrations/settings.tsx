import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "../api.ts";
import { toFormSchema } from "../forms/schema.ts";
import { ObjectFields } from "../forms/schema-fields.tsx";
import { asArray, asObject, type JsonObject } from "../json.ts";
import { useOrg } from "../shell/org.ts";

export type Integration = Outputs["integrations"]["list"]["items"][number];

export const useIntegrations = () => useQuery(api.integrations.list.queryOptions({ input: { org: useOrg().org } }));

export function useSettingsSchema(kind: string) {
  return useIntegrations().data?.items.find((each) => each.kind === kind)?.settingsSchema;
}

/**
 * Returns a `catch` handler that rethrows a validation error with each setting's key replaced by its title, which is
 * the label that the form shows.
 */
export const rethrowWithTitles = (settingsSchema: unknown) => (error: unknown) => {
  if (!(error instanceof Error && "data" in error)) throw error;
  const properties = asObject(asObject(settingsSchema).properties);
  const issues = asArray(asObject(error.data).issues).map(asObject);
  const sentences = issues.map(({ path, message }) => {
    const [, key = ""] = /^settings\.([^.]+)/.exec(String(path)) ?? [];
    return [asObject(properties[key]).title ?? path, message].filter(Boolean).join(": ");
  });
  throw sentences.length > 0 ? new Error(`${sentences.join("; ").replace(/\.$/, "")}.`) : error;
};

export function SettingsFields({
  kind,
  value,
  onChange,
}: {
  kind: string;
  value: JsonObject;
  onChange: (value: JsonObject) => void;
}) {
  const schema = toFormSchema(useSettingsSchema(kind), {});
  return (
    <ObjectFields
      whole
      titled
      oneLine
      schema={schema}
      defs={{}}
      value={value}
      onChange={(next) => onChange(asObject(next))}
    />
  );
}
