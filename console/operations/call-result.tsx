import type { ComponentType } from "react";
import type { Outputs } from "../api.ts";
import { WriteLink } from "../approvals/write-link.tsx";
import { BesideOutput } from "../ui/beside-output.tsx";
import { Notice } from "../ui/notice.tsx";
import { Output } from "../ui/output.tsx";

interface CallResultProps {
  result: Outputs["operations"]["enable" | "preview"];
  View?: ComponentType<{ of: unknown; columns?: string[] | undefined }>;
}

/** Shows the result of an Admin's preview or proof: the data of a read, or a link to the write that awaits approval. */
export function CallResult({ result, View = Output }: CallResultProps) {
  if ("writeId" in result) {
    const review = (
      <WriteLink writeId={result.writeId} className="button button-primary">
        Review it
      </WriteLink>
    );
    return (
      <Notice tone="warn" action={review}>
        Nothing has been sent. This is a real write, so it needs a person's approval.
      </Notice>
    );
  }
  return (
    <div className="space-y-3">
      <Notice tone="good">
        {"state" in result ? "The call worked, and the operation is enabled." : "The call worked."}
      </Notice>
      {result.notes?.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      <View of={result.output} columns={"columns" in result ? result.columns : undefined} />
      <BesideOutput output={result.output} headers={result.headers} file={result.file} content={result.content} />
    </div>
  );
}
