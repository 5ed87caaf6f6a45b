import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "../api.ts";
import { formSchemaOf } from "../forms/schema.ts";
import { ObjectFields } from "../forms/schema-fields.tsx";
import { asObject, type JsonObject } from "../json.ts";
import { useOrg } from "../shell/org.ts";

export type Integration = Outputs["integrations"]["list"]["items"][number];

export const useIntegrations = () => useQuery(api.integrations.list.queryOptions({ input: { org: useOrg().org } }));

export function SettingsFields({
  kind,
  value,
  onChange,
}: {
  kind: string;
  value: JsonObject;
  onChange: (value: JsonObject) => void;
}) {
  const { settingsSchema } = useIntegrations().data?.items.find((each) => each.kind === kind) ?? {};
  const schema = formSchemaOf(settingsSchema, {});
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
