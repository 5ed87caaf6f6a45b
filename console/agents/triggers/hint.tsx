import type { Firing } from "../../api.ts";
import { Exact } from "../../ui/values.tsx";

/** Shows the few values by which a person recognizes a delivery or an item. */
export const Hint = ({ of: hint = [] }: { of: Firing["hint"] }) =>
  hint.length > 0 && (
    <p className="flex flex-wrap gap-x-3">
      {hint.map(({ path, value }) => (
        <span key={path}>
          <code className="text-muted">
            <Exact text={path} />
          </code>{" "}
          <Exact text={value} />
        </span>
      ))}
    </p>
  );
