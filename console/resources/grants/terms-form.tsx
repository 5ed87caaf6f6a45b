import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api.ts";
import { JsonField } from "../../forms/json-field.tsx";
import { asObject, isObject, type JsonObject, pathOfKeys } from "../../json.ts";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { AskForm } from "../../ui/dialog.tsx";
import { useEdit } from "../../ui/edit.tsx";
import { type FormValues, Select } from "../../ui/fields.tsx";
import { Problem } from "../../ui/notice.tsx";
import { NumberField } from "../../ui/number-field.tsx";
import { keyed, replaceRow, unkeyed } from "../keyed.ts";
import { Bindings } from "../values/bindings.tsx";
import { ValueField } from "../values/value-field.tsx";
import {
  checkRules,
  fitsRules,
  type Grant,
  grantName,
  grantTerms,
  listArguments,
  RULES,
  type Rule,
  rulesToTerms,
  type Terms,
  termsToRules,
} from "./terms.ts";

const emptyValue = (kind: Rule["kind"]) => (kind === "enum" ? [undefined] : undefined);

function RuleFields({
  rule,
  schema,
  onChange,
  onRemove,
}: {
  rule: Rule;
  schema: JsonObject;
  onChange: (rule: Rule) => void;
  onRemove: () => void;
}) {
  const defs = asObject(schema.$defs);
  const name = pathOfKeys(rule.path);
  const known = new Map(listArguments(schema, defs).map((argument) => [pathOfKeys(argument.path), argument]));
  const own = known.get(name)?.source;
  const sources = {
    fixed: own,
    enum: { type: "array", items: own },
    maximum: { type: "number" },
    minimum: { type: "number" },
  };
  return (
    <div className="space-y-2 rounded-md border border-line p-3">
      <div className="flex flex-wrap gap-2">
        <Select<string>
          aria-label="Argument"
          className="flex-1 basis-40 font-mono"
          options={Object.fromEntries([...known.keys(), name].map((key) => [key, key]))}
          value={name}
          onChange={(key) =>
            onChange({ ...rule, path: known.get(key)?.path ?? rule.path, value: emptyValue(rule.kind) })
          }
        />
        <Select
          aria-label="Rule"
          className="w-auto"
          options={RULES}
          value={rule.kind}
          onChange={(kind) => onChange({ ...rule, kind, value: emptyValue(kind) })}
        />
        <Button look="quiet" onClick={onRemove}>
          Remove
        </Button>
      </div>
      <ValueField
        key={`${name} ${rule.kind}`}
        name="value"
        source={sources[rule.kind]}
        defs={defs}
        value={rule.value}
        onChange={(value) => onChange({ ...rule, value })}
      />
    </div>
  );
}

function objectOrNothing(value: unknown, what: string): JsonObject | undefined {
  if (value === undefined || isObject(value)) return value;
  throw new Error(`${what} must be a JSON object.`);
}

export function TermsForm({
  grant,
  save,
  close,
}: {
  grant: Grant;
  /** `seen` is the grant that the person means to replace. */
  save: (next: Grant, seen: Grant) => unknown;
  close: () => void;
}) {
  const { org } = useOrg();
  const name = grantName(grant);
  const { fixed, narrow, rateLimit } = grantTerms(grant);
  const edit = useEdit<Terms>({ fixed, narrow, rateLimit });
  const terms = edit.opened;
  const signature = useQuery(api.signatures.get.queryOptions({ input: { org, reference: name } }));
  const schema = signature.data?.inputSchema ?? {};
  const [first] = listArguments(schema, asObject(schema.$defs));
  const [rules, setRules] = useState(() => termsToRules(terms).map(keyed));
  const [json, setJson] = useState<{ fixed?: unknown; narrow?: unknown } | undefined>(
    fitsRules(terms) ? undefined : terms,
  );

  async function run(field: FormValues) {
    if (!json) checkRules(unkeyed(rules));
    const next: Terms = {
      ...(json
        ? { fixed: objectOrNothing(json.fixed, "Fixed arguments"), narrow: objectOrNothing(json.narrow, "The schema") }
        : rulesToTerms(unkeyed(rules))),
      rateLimit: field("calls") ? { calls: Number(field("calls")), seconds: Number(field("seconds")) } : undefined,
    };
    const { seen, ...changed } = edit.changes({ fixed: undefined, narrow: undefined, ...next });
    const grantWith = (part: Terms): Grant => {
      const whole = { fixed, narrow, rateLimit, ...part };
      return Object.values(whole).some(Boolean) ? { name, ...whole } : name;
    };
    await save(grantWith(changed), grantWith(seen));
  }

  return (
    <AskForm submit="Set the terms" close={close} run={run}>
      <p className="text-muted">
        A call that breaks a rule is refused. Countersign fills in the fixed arguments. Every other argument that has a
        rule becomes required.
      </p>
      <Problem error={signature.error} />
      {json ? (
        <>
          <JsonField label="Fixed arguments" value={json.fixed} onChange={(fixed) => setJson({ ...json, fixed })} />
          <JsonField
            label="A JSON Schema that the input must meet"
            value={json.narrow}
            onChange={(narrow) => setJson({ ...json, narrow })}
          />
        </>
      ) : (
        <Bindings value={undefined}>
          {rules.map(({ key, value }, index) => (
            <RuleFields
              key={key}
              rule={value}
              schema={schema}
              onChange={(rule) => setRules(replaceRow(rules, key, rule))}
              onRemove={() => setRules(rules.toSpliced(index, 1))}
            />
          ))}
          <div className="flex gap-2">
            <Button
              disabled={!first}
              onClick={() =>
                first && setRules([...rules, keyed<Rule>({ path: first.path, kind: "fixed", value: undefined })])
              }
            >
              Add a rule
            </Button>
            <Button look="quiet" onClick={() => setJson(rulesToTerms(unkeyed(rules)))}>
              Edit as JSON
            </Button>
          </div>
        </Bindings>
      )}
      <div className="flex gap-3">
        <NumberField
          label="Most calls allowed"
          name="calls"
          whole
          min={1}
          max={10_000}
          placeholder="No limit"
          defaultValue={terms.rateLimit?.calls}
        />
        <NumberField
          label="Within seconds"
          name="seconds"
          min={0.001}
          max={86_400}
          required
          defaultValue={terms.rateLimit?.seconds ?? 60}
        />
      </div>
      {edit.notice}
    </AskForm>
  );
}
