import { useState } from "react";
import type { Connection } from "../api.ts";
import { SelectField } from "../ui/fields.tsx";

export type Environment = "live" | "test";

/** Where an admin's own call goes, and the field that chooses it. With no Test environment there is nothing to choose. */
export function useEnvironment({ test }: Connection, first: Environment = "live") {
  const [chosen, choose] = useState(first);
  const field = test && (
    <SelectField label="Environment" options={{ live: "Live", test: "Test" }} value={chosen} onChange={choose} />
  );
  return { environment: test ? chosen : "live", field };
}
