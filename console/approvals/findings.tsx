import type { Findings } from "../kinds/requests.ts";
import { useOrg } from "../shell/org.ts";
import { Exact, Fact, Facts } from "../ui/values.tsx";

/** Lists the facts that a built-in's guard found at the provider, and the files that the write would send. */
export function FindingsTable({ of: { facts, files }, writeId }: { of: Findings; writeId?: string | undefined }) {
  const { org } = useOrg();
  return (
    <Facts>
      {facts.map(([label, value], index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two facts can be the same, and both must show
        <Fact key={index} name={<Exact text={label} />}>
          <Exact text={value} />
        </Fact>
      ))}
      {files.map(({ name, contentType, size, digest }) => (
        <Fact key={name + digest} name="Download">
          <a href={writeId && `/api/v1/orgs/${org}/writes/${writeId}/files/${digest}`} className="link">
            <Exact text={name} />
          </a>{" "}
          <span className="text-muted">
            {contentType}, {size.toLocaleString("en")} bytes
          </span>
        </Fact>
      ))}
    </Facts>
  );
}
