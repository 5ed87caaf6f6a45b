import { CodeBlock } from "../ui/values.tsx";

export const Logs = ({ lines = [] }: { lines: string[] | undefined }) =>
  lines.length > 0 && (
    <div className="space-y-1">
      <p className="font-medium text-muted">Printed by console.log</p>
      <CodeBlock text={lines.join("\n")} />
    </div>
  );
