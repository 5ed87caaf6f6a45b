import type { ReactNode } from "react";
import type { Verdict } from "../api.ts";
import { Status } from "../ui/badge.tsx";
import { Chain } from "./chain.tsx";

/** Shows why a live resource cannot be used, and how to repair it. */
export const VerdictCard = ({ verdict, heading }: { verdict: Verdict; heading: ReactNode }) => (
  <article className="card space-y-3 p-4">
    <div className="flex flex-wrap items-center gap-2">
      {heading}
      <Status of={verdict.status} />
    </div>
    <p className="wrap-anywhere">{verdict.reason}</p>
    <Chain links={verdict.chain ?? []} />
    <p className="wrap-anywhere">
      <strong className="font-semibold">Repair:</strong> {verdict.repair}
    </p>
  </article>
);
