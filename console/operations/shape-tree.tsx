import { useState } from "react";
import type { Outputs } from "../api.ts";
import { parentPath, splitPath, stepToKey } from "../json.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { counted } from "../ui/words.ts";

type Responses = Outputs["operations"]["responses"];
type Field = Responses["shape"][number];

const FIELDS_AT_FIRST = 60;
const WILDCARDS: Record<string, string> = { "": "The response", "[]": "each item", "*": "any key" };

interface BranchProps {
  fields: Field[];
  below: Map<string | undefined, Field[]>;
  breaks: Responses["breaks"];
}

function Row({ field, breaks }: { field: Field; breaks: Responses["breaks"] }) {
  const { path, types, calls, established, optional, readers } = field;
  const step = splitPath(path).at(-1) ?? "";
  const broken = breaks.find((each) => each.path === path && !each.accepted);
  return (
    <div className="flex flex-wrap items-baseline gap-x-2 py-1">
      {Object.hasOwn(WILDCARDS, step) ? (
        <span className="italic">{WILDCARDS[step]}</span>
      ) : (
        <code className="font-medium">{stepToKey(step) || step}</code>
      )}
      <span className="text-muted">{types.join(" or ")}</span>
      {broken && (
        <Badge tone="bad">{broken.kind === "missing" ? "Missing" : `Now ${broken.observed.join(" or ")}`}</Badge>
      )}
      <span className="ml-auto text-xs text-muted">
        {established ? "Established, " : optional ? "Optional, " : ""}
        {counted(calls, "call")}
      </span>
      {readers.length > 0 && path !== "" && (
        <p className="basis-full text-xs text-muted">
          Read by <code>{readers.join(", ")}</code>
        </p>
      )}
    </div>
  );
}

function Branch({ fields, below, breaks }: BranchProps) {
  const [all, setAll] = useState(false);
  return (
    <ul className="in-[li]:ml-1 in-[li]:border-l in-[li]:border-line in-[li]:pl-3">
      {fields.slice(0, all ? undefined : FIELDS_AT_FIRST).map((field) => (
        <li key={field.path}>
          <Row field={field} breaks={breaks} />
          {below.has(field.path) && <Branch fields={below.get(field.path) ?? []} below={below} breaks={breaks} />}
        </li>
      ))}
      {!all && fields.length > FIELDS_AT_FIRST && (
        <li>
          <Button onClick={() => setAll(true)}>Show all {fields.length} fields</Button>
        </li>
      )}
    </ul>
  );
}

export function ShapeTree({ shape, breaks }: Pick<Responses, "shape" | "breaks">) {
  if (shape.length === 0) return <p className="text-muted">No response has had any data yet.</p>;
  const below = Map.groupBy(shape, ({ path }) => parentPath(path));
  return <Branch fields={below.get(undefined) ?? []} below={below} breaks={breaks} />;
}
