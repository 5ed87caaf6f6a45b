import type { Write } from "../api.ts";
import { viewRequest } from "../kinds/requests.ts";
import { CodeBlock, Disclosure } from "../ui/values.tsx";

export function ExactRequest({ write: { request, digest } }: { write: Pick<Write, "request"> & { digest?: string } }) {
  if (!request) return null;
  const { texts, notes } = viewRequest(request);
  return (
    <Disclosure title="The exact request">
      {texts.map((text, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two requests can be the same, and both must show
        <CodeBlock key={index} text={text} />
      ))}
      <p className="text-xs text-muted">
        {[...notes, "Countersign adds the connection's credential when it sends the request."].join(" ")}{" "}
        {digest && (
          <>
            Digest: <code>{digest}</code>
          </>
        )}
      </p>
    </Disclosure>
  );
}
