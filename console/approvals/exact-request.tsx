import type { Write } from "../api.ts";
import { CodeBlock, Disclosure } from "../ui/values.tsx";

function textOf(request: NonNullable<Write["request"]>): string {
  if ("sql" in request)
    return [request.sql, "", ...request.values.map((value, index) => `$${index + 1} = ${JSON.stringify(value)}`)].join(
      "\n",
    );
  const isTool = "tool" in request;
  const headers = Object.entries(request.headers ?? {}).map((pair) => pair.join(": "));
  const body = isTool ? (request.argumentsJson ?? JSON.stringify(request.arguments, null, 2)) : request.body;
  return [
    isTool ? request.tool : `${request.method} ${request.url}`,
    ...headers,
    ...(body === undefined ? [] : ["", body]),
  ].join("\n");
}

export function ExactRequest({ write: { request, digest } }: { write: Pick<Write, "request"> & { digest?: string } }) {
  if (!request) return null;
  return (
    <Disclosure title="The exact request">
      {"plan" in request && request.plan.earlier.map((step) => <CodeBlock key={step.url} text={textOf(step)} />)}
      <CodeBlock text={textOf(request)} />
      <p className="text-xs text-muted">
        {"bodyEncoding" in request && "The body is bytes, shown here in base64. "}
        {"plan" in request &&
          request.plan.earlier.length > 0 &&
          "These are sent in order, and a mark in double braces is filled from the answer before. "}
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
