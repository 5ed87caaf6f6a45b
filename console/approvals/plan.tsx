import type { Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Exact, Fact, Facts } from "../ui/values.tsx";

type Plan = Extract<Write["request"], { plan: unknown }>["plan"];

/** What a built-in's guard found at the provider, and the files that would go. */
export function PlanFacts({ plan: { facts, files }, writeId }: { plan: Plan; writeId?: string | undefined }) {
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
