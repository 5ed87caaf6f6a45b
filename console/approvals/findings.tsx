import type { Findings } from "../kinds/requests.ts";
import { Exact, Fact, Facts } from "../ui/values.tsx";
import { FileLink } from "./files.tsx";

/** Lists the facts that a built-in's guard found at the provider, and the files that the write would send. */
export function FindingsTable({ of: { facts, files }, writeId }: { of: Findings; writeId?: string | undefined }) {
  return (
    <Facts>
      {facts.map(([label, value], index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two facts can be the same, and both must show
        <Fact key={index} name={<Exact text={label} />}>
          <Exact text={value} />
        </Fact>
      ))}
      {files.map((file) => (
        <Fact key={file.name + file.digest} name="Download">
          <FileLink file={file} writeId={writeId} />
        </Fact>
      ))}
    </Facts>
  );
}
