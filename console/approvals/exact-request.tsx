import type { Write } from "../api.ts";
import { viewRequest } from "../kinds/requests.ts";
import { Button } from "../ui/button.tsx";
import { CodeBlock, Disclosure } from "../ui/values.tsx";

/** A browser freezes while it lays out many megabytes of text, so a longer request is offered as a file. */
const LONGEST_SHOWN = 1_000_000;
const SHOWN_OF_LONGER = 1000;

function download(text: string) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: "request.txt" }).click();
  URL.revokeObjectURL(href);
}

function RequestText({ text }: { text: string }) {
  if (text.length <= LONGEST_SHOWN) return <CodeBlock text={text} />;
  return (
    <>
      <CodeBlock text={`${text.slice(0, SHOWN_OF_LONGER)}…`} />
      <p>This is only the start of the request, which has {text.length.toLocaleString("en")} characters.</p>
      <Button onClick={() => download(text)}>Download the whole request</Button>
    </>
  );
}

export function ExactRequest({
  write: { request, digest, references, onlyFilesAbridged },
}: {
  write: Pick<Write, "request" | "references" | "onlyFilesAbridged"> & { digest?: string };
}) {
  if (!request) return null;
  const { texts, notes } = viewRequest(request);
  const hasPlaceholders = references?.some(({ value }) => value === undefined);
  return (
    <Disclosure title="The exact request">
      {texts.map((text, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two requests can be the same, and both must show
        <RequestText key={index} text={text} />
      ))}
      <p className="text-xs text-muted">
        {onlyFilesAbridged && "The text that carries its files is cut short here. "}
        {hasPlaceholders && "Text such as ~id~from~wr_1~ marks where an earlier write's value goes, and is not sent. "}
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
