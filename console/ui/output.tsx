import { hasMembers, isObject } from "../json.ts";
import { ResultTable } from "./result-table.tsx";
import { CodeBlock, Disclosure, ValuesTable } from "./values.tsx";

const isFlat = (row: unknown) => isObject(row) && !Object.values(row).some(hasMembers);

export const AsJson = ({ of }: { of: unknown }) => (
  <Disclosure title="As JSON">
    <CodeBlock text={JSON.stringify(of, null, 2)} />
  </Disclosure>
);

/** What a call or a run gave. Several flat records are a table, and anything else is a list of its values. */
export const Output = ({ of }: { of: unknown }) => (
  <>
    {Array.isArray(of) && of.length > 1 && of.every(isFlat) ? (
      <ResultTable rows={of} />
    ) : (
      <div>
        <ValuesTable of={of ?? null} />
      </div>
    )}
    {hasMembers(of) && <AsJson of={of} />}
  </>
);
