import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { AskForm, DialogButton } from "../ui/dialog.tsx";
import type { FormValues } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { NumberField } from "../ui/number-field.tsx";
import { counted } from "../ui/words.ts";

function RetentionForm({ days, close }: { days: number | null; close: () => void }) {
  const { org } = useOrg();
  const [baseDays] = useState(days);
  const save = (field: FormValues) =>
    client.writes.retain({ org, baseDays, days: field("days") ? Number(field("days")) : null });
  return (
    <AskForm submit="Save" run={save} close={close}>
      <NumberField
        label="Days after a write has ended"
        name="days"
        min={0}
        defaultValue={baseDays}
        hint="Leave it empty to keep the contents."
      />
      <p>
        As soon as you save, Countersign erases the values, requests, attachments and answers of writes that ended
        longer ago than this. This cannot be undone, and nobody can ask for approval of an erased write again.
      </p>
      <p className="text-muted">Writes that are waiting, or whose outcome is unknown, are never erased.</p>
    </AskForm>
  );
}

export function WriteRetention() {
  const input = { org: useOrg().org };
  return (
    <Loaded query={useQuery(api.writes.retention.queryOptions({ input }))}>
      {({ days }) => (
        <Section
          title={
            days === null
              ? "The contents of writes are kept"
              : `The contents of ended writes are erased after ${counted(days, "day")}`
          }
          about="A write's values, request and attachments are stored encrypted, and can be erased once the write has ended. The receipt is always kept: who asked, who decided, and the outcome."
          actions={
            <DialogButton
              label={days === null ? "Erase after some days" : "Change"}
              title="Erase the contents of ended writes"
            >
              {(close) => <RetentionForm days={days} close={close} />}
            </DialogButton>
          }
        />
      )}
    </Loaded>
  );
}
