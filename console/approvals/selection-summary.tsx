import type { Write } from "../api.ts";
import { Notice } from "../ui/notice.tsx";
import { counted } from "../ui/words.ts";
import { WriteLink } from "./write-link.tsx";

export const countByOperation = (writes: Write[]): string[] =>
  [...Map.groupBy(writes, ({ operation }) => operation)].map(([operation, { length }]) => `${length} × ${operation}`);

/** Says what a decision covers, and why it cannot be made while it includes the `long` writes, which were not shown whole. */
export function SelectionSummary({ included, leftOut, long }: { included: Write[]; leftOut: number; long: Write[] }) {
  const parts = countByOperation(included);
  const identical = included.filter(({ identicalTo }) => identicalTo?.length).length;
  return (
    <>
      <p className="max-h-16 overflow-y-auto text-muted wrap-anywhere">
        {(leftOut > 0 ? [...parts, `${leftOut} left out`] : parts).join(", ")}
      </p>
      {identical > 0 && (
        <p className="font-medium text-bad">
          {identical} of these {identical === 1 ? "is" : "are each"} identical to another write.
        </p>
      )}
      {long[0] && (
        <Notice tone="warn">
          {counted(long.length, "write")} cannot be shown whole here, and so cannot be approved here.{" "}
          <WriteLink writeId={long[0].writeId} className="text-inherit underline">
            {long.length > 1 ? "Open the first" : "Open that write"}
          </WriteLink>
        </Notice>
      )}
    </>
  );
}
