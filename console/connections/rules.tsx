// The form for the settings that apply to both of a connection's environments: access level, limits and probes.
import { useState } from "react";
import { type Connection, client } from "../api.ts";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { AskForm } from "../ui/dialog.tsx";
import { pick, useEdit } from "../ui/edit.tsx";
import { type FormValues, Radios, TextField } from "../ui/fields.tsx";
import { NumberField } from "../ui/number-field.tsx";

export const ACCESS_LEVELS = { write: "Reads, and writes that are approved", read: "Reads only" };

function conditionFrom(field: FormValues): Connection["successCondition"] {
  const [path, typed] = [field("path").trim(), field("equals").trim()];
  if (!path) return null;
  const isLiteral = /^(true|false|-?(0|[1-9]\d{0,14})(\.\d+)?|"[^"\\]*")$/.test(typed);
  return { path, equals: isLiteral ? JSON.parse(typed) : typed || null };
}

export function RulesForm({ connection, close }: { connection: Connection; close: () => void }) {
  const { org } = useOrg();
  const { hasSuccessCondition } = kinds[connection.kind];
  const edit = useEdit(pick(connection, ["accessLevel", "rateLimit", "probeMinutes", "successCondition"]));
  const { rateLimit, probeMinutes, successCondition } = edit.opened;
  const [accessLevel, setAccessLevel] = useState(connection.accessLevel);
  const save = (field: FormValues) =>
    client.connections.update({
      org,
      connection: connection.name,
      ...edit.changes({
        accessLevel,
        rateLimit: field("calls") ? { calls: Number(field("calls")), seconds: Number(field("seconds")) } : null,
        probeMinutes: field("probeMinutes") ? Number(field("probeMinutes")) : null,
        ...(hasSuccessCondition && { successCondition: conditionFrom(field) }),
      }),
    });
  return (
    <AskForm submit="Save" close={close} run={save}>
      <Radios label="Access level" options={ACCESS_LEVELS} value={accessLevel} onChange={setAccessLevel} />
      {accessLevel === "read" && <p className="text-muted">Waiting writes will be cancelled.</p>}
      <div className="flex gap-2">
        <NumberField
          label="At most this many calls"
          name="calls"
          whole
          min={1}
          defaultValue={rateLimit?.calls}
          hint="Shared by all callers. Empty means no limit."
        />
        <NumberField
          label="In this many seconds"
          name="seconds"
          min={1}
          required
          defaultValue={rateLimit?.seconds ?? 60}
        />
      </div>
      <NumberField
        label="Probe a read after this many idle minutes"
        name="probeMinutes"
        whole
        min={1}
        defaultValue={probeMinutes}
        hint="A probe repeats a read, to detect a change in the system before an agent runs into it. Leave this empty to turn probes off."
      />
      {hasSuccessCondition && (
        <div className="flex gap-2">
          <TextField
            label="Success needs this field"
            name="path"
            placeholder="ok"
            defaultValue={successCondition?.path}
            hint="For a system that reports errors with HTTP status 200."
          />
          <TextField
            label="To have this value"
            name="equals"
            placeholder="true"
            defaultValue={successCondition?.equals == null ? "" : JSON.stringify(successCondition.equals)}
            hint="If you leave this empty, the field must be absent or empty."
          />
        </div>
      )}
      {edit.notice}
    </AskForm>
  );
}
