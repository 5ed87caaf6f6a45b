import type { Write } from "../api.ts";
import { CodeBlock, Disclosure } from "../ui/values.tsx";

export function ExactRequest({ write: { request, digest } }: { write: Write }) {
  const head = [
    `${request.method} ${request.url}`,
    ...Object.entries(request.headers).map(([name, value]) => `${name}: ${value}`),
  ];
  return (
    <Disclosure title="The exact request">
      <CodeBlock text={head.join("\n") + (request.body === undefined ? "" : `\n\n${request.body}`)} />
      <p className="text-xs text-muted">
        Countersign adds the connection's credential as it sends this. Digest: <code>{digest}</code>
      </p>
    </Disclosure>
  );
}
