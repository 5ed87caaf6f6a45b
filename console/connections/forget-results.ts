import { useEffect } from "react";
import type { Connection } from "../api.ts";

/**
 * Calls `reset` when the connection gets a new address or credential, or is enabled or disabled. An earlier result,
 * such as a 401, is out of date from then on.
 */
export function useForgetResults({ loginVersion, test, disabled }: Connection, reset: () => void): void {
  const testVersion = test?.loginVersion;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the effect must run when these change, but does not read them
  useEffect(() => reset(), [reset, loginVersion, testVersion, disabled]);
}
