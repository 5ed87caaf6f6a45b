import { CodeBlock, Disclosure, ValuesTable } from "../ui/values.tsx";

export const Output = ({ of }: { of: unknown }) => (
  <>
    <div>
      <ValuesTable of={of ?? null} />
    </div>
    {of instanceof Object && (
      <Disclosure title="As JSON">
        <CodeBlock text={JSON.stringify(of, null, 2)} />
      </Disclosure>
    )}
  </>
);

export const Logs = ({ lines = [] }: { lines: string[] | undefined }) =>
  lines.length > 0 && (
    <div className="space-y-1">
      <p className="font-medium text-muted">Printed by console.log</p>
      <CodeBlock text={lines.join("\n")} />
    </div>
  );
