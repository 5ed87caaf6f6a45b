import type { Write } from "../api.ts";
import { CodeBlock, Disclosure } from "../ui/values.tsx";

function textOf(request: Write["request"]): string {
  if ("sql" in request)
    return [request.sql, "", ...request.values.map((value, index) => `$${index + 1} = ${JSON.stringify(value)}`)].join(
      "\n",
    );
  if ("tool" in request) return `${request.tool}\n\n${JSON.stringify(request.arguments, null, 2)}`;
  const head = [`${request.method} ${request.url}`, ...Object.entries(request.headers).map((pair) => pair.join(": "))];
  return [...head, ...(request.body === undefined ? [] : ["", request.body])].join("\n");
}

export function ExactRequest({ write: { request, digest } }: { write: Pick<Write, "request"> & { digest?: string } }) {
  return (
    <Disclosure title="The exact request">
      <CodeBlock text={textOf(request)} />
      <p className="text-xs text-muted">
        {"bodyEncoding" in request && "The body is bytes, shown here in base64. "}
        Countersign adds the connection's credential as it sends this.{" "}
        {digest && (
          <>
            Digest: <code>{digest}</code>
          </>
        )}
      </p>
    </Disclosure>
  );
}
