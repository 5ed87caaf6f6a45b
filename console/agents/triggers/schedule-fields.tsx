import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { SelectField, TextField } from "../../ui/fields.tsx";
import { Problem } from "../../ui/notice.tsx";
import { counted } from "../../ui/words.ts";
import { fromCron, LAST_COMMON_DAY, MINUTE_STEPS, REPEATS, type ScheduleChoice, toCron } from "./cron.ts";
import { NextTimes } from "./next-times.tsx";

export interface Schedule {
  schedule: string;
  timeZone: string;
}

const optionsOf = (values: string[], label = (value: string) => value): Record<string, string> =>
  Object.fromEntries(values.map((value) => [value, label(value)]));

const WEEKDAYS = { 0: "Sunday", 1: "Monday", 2: "Tuesday", 3: "Wednesday", 4: "Thursday", 5: "Friday", 6: "Saturday" };
const DAYS = optionsOf(Array.from({ length: LAST_COMMON_DAY }, (_unused, index) => String(index + 1)));
const STEPS = optionsOf(MINUTE_STEPS, (step) => counted(Number(step), "minute"));

function Preview({ schedule, timeZone }: Schedule) {
  const { org } = useOrg();
  const { data, error, isPlaceholderData } = useQuery({
    ...api.triggers.previewSchedule.queryOptions({ input: { org, schedule, timeZone } }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (error) return <Problem error={error} />;
  return (
    <div role="status" aria-busy={isPlaceholderData} className="space-y-1 rounded-md bg-sunken px-3 py-2">
      <p className="font-medium">{data?.description ?? "Working out its times…"}</p>
      <NextTimes times={data?.nextTimes ?? []} timeZone={timeZone} />
    </div>
  );
}

export function ScheduleFields({ value, onChange }: { value: Schedule; onChange: (value: Schedule) => void }) {
  const [choice, setChoice] = useState(() => fromCron(value.schedule));
  const [zones] = useState(() =>
    optionsOf([...new Set(["UTC", value.timeZone, ...Intl.supportedValuesOf("timeZone")])].sort()),
  );
  function choose(changes: Partial<ScheduleChoice>) {
    const next = { ...choice, cron: value.schedule, ...changes };
    setChoice(next);
    onChange({ ...value, schedule: toCron(next) });
  }
  const bound = (key: "weekday" | "day" | "step") => ({
    value: choice[key],
    onChange: (chosen: string) => choose({ [key]: chosen }),
  });
  const { repeats } = choice;
  return (
    <>
      <div className="grid gap-3 sm:grid-cols-2">
        <SelectField label="Repeats" options={REPEATS} value={repeats} onChange={(repeats) => choose({ repeats })} />
        {repeats === "weekly" && <SelectField<string> label="On" options={WEEKDAYS} {...bound("weekday")} />}
        {repeats === "monthly" && <SelectField label="On day" options={DAYS} {...bound("day")} />}
        {repeats === "minutes" && <SelectField label="Every" options={STEPS} {...bound("step")} />}
        {["weekdays", "daily", "weekly", "monthly"].includes(repeats) && (
          <TextField
            label="At"
            type="time"
            required
            value={choice.time}
            onChange={({ target }) => choose({ time: target.value })}
          />
        )}
        {repeats === "cron" && (
          <TextField
            label="Cron"
            className="control font-mono"
            hint="Minute, hour, day of the month, month, day of the week"
            required
            value={choice.cron}
            onChange={({ target }) => choose({ cron: target.value })}
          />
        )}
        <SelectField
          label="Time zone"
          options={zones}
          value={value.timeZone}
          onChange={(timeZone) => onChange({ ...value, timeZone })}
        />
      </div>
      <Preview key={value.timeZone} {...value} />
    </>
  );
}
