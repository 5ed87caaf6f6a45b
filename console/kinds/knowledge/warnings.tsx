import { Notice } from "../../ui/notice.tsx";
import { Exact } from "../../ui/values.tsx";

/** Says what a file has and its document lacks, such as scanned pages. */
export const Warnings = ({ of }: { of: string[] }) =>
  of.length > 0 && (
    <Notice tone="warn">
      {of.map((warning) => (
        <p key={warning}>
          <Exact text={warning} />
        </p>
      ))}
    </Notice>
  );
