import { client, type Operation } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";
import { Difference } from "../ui/difference.tsx";
import { Notice } from "../ui/notice.tsx";
import { Exact } from "../ui/values.tsx";

type Revised = NonNullable<Operation["revised"]>;

interface Props {
  connection: string;
  operation: Operation;
}

/** Returns the parts of a definition that a person compares, as text by heading. */
const comparableParts = ({
  route,
  summary,
  description,
  call,
  inputSchema,
  unsupported,
}: Omit<Revised, "digest" | "review">) => ({
  Description: description.startsWith(summary) ? description : `${summary}\n${description}`.trim(),
  Inputs: unsupported ?? JSON.stringify(inputSchema, null, 2),
  // The schema's digest is left out, because the inputs are already shown in full.
  "Request and labels": `${route}\n${JSON.stringify({ ...call, schemaDigest: undefined }, null, 2)}`,
});

function describeChange({ state, listed, revised }: Operation): string | undefined {
  if (!listed)
    return state === "suspended"
      ? "This operation is suspended, because the server no longer offers it. If it comes back, prove it again."
      : "The system no longer lists this operation.";
  if (state === "suspended")
    return revised
      ? "This operation is suspended, because the server has changed it. Adopt the change, and then prove it again."
      : "This operation is suspended, because the server changed or removed it. Prove it again to enable it.";
  return revised
    ? "The system now describes this operation differently. Agents keep using the proved definition until you adopt the change."
    : undefined;
}

function Change({ connection, operation, revised }: Props & { revised: Revised }) {
  const { org, may } = useOrg();
  const before = new Map(Object.entries(comparableParts({ ...operation, inputSchema: operation.definedSchema })));
  const changed = Object.entries(comparableParts(revised)).filter(([title, text]) => text !== before.get(title));
  return (
    <section className="card space-y-3 p-4">
      <h3 className="font-semibold">What has changed</h3>
      {changed.map(([title, text]) => (
        <div key={title} className="space-y-1">
          <h4 className="font-medium">{title}</h4>
          <Difference before={before.get(title) ?? ""} after={text} />
        </div>
      ))}
      {changed.length === 0 && (
        <p className="text-muted">
          The only change is to the declared output, or to an input rule that only the system itself checks.
        </p>
      )}
      {may("configure") && !revised.unsupported && (
        <Ask
          label="Adopt the change"
          title="Adopt the change?"
          submit="Adopt"
          run={() => client.operations.adopt({ org, connection, operation: operation.name, digest: revised.digest })}
        >
          <p>
            Agents will see the new description. If more than the description has changed, adopting also resets the
            class, cancels waiting writes and marks the operation as untested.
          </p>
        </Ask>
      )}
    </section>
  );
}

/** Shows the findings of an operation's review, and any change that the system has made to its definition. */
export function Revision({ connection, operation }: Props) {
  const { revised } = operation;
  const { review } = revised ?? operation;
  const warning = describeChange(operation);
  return (
    <>
      {warning && <Notice tone="warn">{warning}</Notice>}
      {review.length > 0 && (
        <Notice tone="warn">
          <h3 className="font-semibold">What the review found{revised && " in the changed definition"}</h3>
          <ul className="mt-1 list-disc space-y-1 pl-5">
            {review.map(({ code, message }) => (
              <li key={`${code} ${message}`}>
                <Exact text={message} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {revised && <Change connection={connection} operation={operation} revised={revised} />}
    </>
  );
}
