import { hasMembers, isObject } from "../json.ts";
import { AnswerValues, asHandle } from "./answer-values.tsx";
import { ResultTable } from "./result-table.tsx";
import { CodeBlock, Disclosure } from "./values.tsx";

const isFlat = (row: unknown) => isObject(row) && !asHandle(row) && !Object.values(row).some(hasMembers);

export const AsJson = ({ of }: { of: unknown }) => (
  <Disclosure title="As JSON">
    <CodeBlock text={JSON.stringify(of, null, 2)} />
  </Disclosure>
);

/**
 * Shows the output of a call or a run. A list of several flat records becomes a table, and anything else a list of
 * values. Rows that come with their `columns` are always a table, which keeps that order.
 */
export const Output = ({ of, columns }: { of: unknown; columns?: string[] | undefined }) => (
  <>
    {Array.isArray(of) && (columns || (of.length > 1 && of.every(isFlat))) ? (
      <ResultTable rows={of} columns={columns} />
    ) : (
      <div>
        <AnswerValues of={of ?? null} />
      </div>
    )}
    {hasMembers(of) && <AsJson of={of} />}
  </>
);
