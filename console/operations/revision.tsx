import { client, type Operation } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";
import { CodeBlock } from "../ui/values.tsx";

/** What a person should know of an operation before relying on it: its review, and how its system has changed it. */
export function Revision({ connection, operation }: { connection: string; operation: Operation }) {
  const { org, may } = useOrg();
  const { name, revised } = operation;
  if (!revised || !may("configure")) return null;
  return (
    <Ask
      label="Review the change"
      title="Adopt the new definition?"
      submit="Adopt"
      run={() => client.operations.adopt({ org, connection, operation: name, digest: revised.digest })}
    >
      <p>Adopting it resets the class, cancels waiting writes and leaves the operation untested.</p>
      <h3 className="font-medium">In use</h3>
      <CodeBlock text={`${operation.route}\n${JSON.stringify(operation.definedSchema.properties, null, 2)}`} />
      <h3 className="font-medium">Described now</h3>
      <CodeBlock
        text={`${revised.route}\n${revised.unsupported ?? JSON.stringify(revised.inputSchema.properties, null, 2)}`}
      />
    </Ask>
  );
}
