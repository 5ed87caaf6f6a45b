import type { Outputs } from "../api.ts";
import { Notice } from "../ui/notice.tsx";

type Activation = Outputs["agents"]["activation"];

/** Lists a version's terms in the server's words. */
export function TermsList({ terms }: Pick<Activation, "terms">) {
  return terms.map(({ resource, stage, limits }) => (
    <div key={`${stage} ${resource}`} className="wrap-anywhere">
      <p>
        <code>{resource}</code> is allowed{" "}
        {stage && (
          <>
            at the stage <code>{stage}</code>{" "}
          </>
        )}
        only on these terms:
      </p>
      <ul className="list-disc pl-5">
        {limits.map((limit) => (
          <li key={limit}>{limit}</li>
        ))}
      </ul>
    </div>
  ));
}

export const LimitWarnings = ({ limitWarnings }: Pick<Activation, "limitWarnings">) =>
  limitWarnings.map((warning) => (
    <Notice key={warning} tone="warn">
      {warning}
    </Notice>
  ));
