import { useState } from "react";
import type { Connection } from "../api.ts";
import { SelectField } from "../ui/fields.tsx";

export type Environment = "live" | "test";

/**
 * Returns the environment for an Admin's own call, and the field that chooses it. There is no field if the connection
 * has no Test environment.
 */
export function useEnvironment({ test }: Connection, first: Environment = "live") {
  const [chosen, choose] = useState(first);
  const field = test && (
    <SelectField label="Environment" options={{ live: "Live", test: "Test" }} value={chosen} onChange={choose} />
  );
  return { environment: test ? chosen : "live", field };
}
