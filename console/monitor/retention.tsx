import { useQuery } from "@tanstack/react-query";
import { api, client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Edit } from "../ui/edit.tsx";
import { Problem } from "../ui/notice.tsx";
import { NumberField } from "../ui/number-field.tsx";
import { Time } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";

export function Retention() {
  const { org, may } = useOrg();
  const { data, error } = useQuery(api.log.retention.queryOptions({ input: { org } }));
  if (!data) return <Problem error={error} />;
  const { days, from, minimumDays, noticeDays } = data;
  return (
    <>
      <p className="text-muted">
        {days === null ? "Entries are kept indefinitely." : `Entries are kept for ${counted(days, "day")}.`}
        {from && Date.parse(from) > Date.now() && (
          <>
            {" "}
            Removal begins <Time at={from} />.
          </>
        )}
      </p>
      {may("configure") && (
        <Edit
          label="Retention"
          title="How long to keep the log"
          current={{ days }}
          save={(field, { seen }) =>
            client.log.retain({ org, days: field("days") ? Number(field("days")) : null, seen })
          }
        >
          {(opened) => (
            <>
              <NumberField
                label="Days"
                name="days"
                min={minimumDays}
                defaultValue={opened.days}
                hint={`At least ${minimumDays}. Leave it empty to keep every entry.`}
              />
              <p className="text-muted">
                Older entries are deleted permanently. If you shorten the period, nothing is deleted for{" "}
                {counted(noticeDays, "day")}, so that you have time to export the entries. The charts and the access
                report are not affected.
              </p>
            </>
          )}
        </Edit>
      )}
    </>
  );
}
