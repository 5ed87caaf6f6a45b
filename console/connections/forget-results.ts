import { useEffect } from "react";
import type { Connection } from "../api.ts";

/**
 * What a call showed, such as a 401, no longer holds once its connection has a new address or credential, or has been
 * enabled or disabled. `reset` clears it then.
 */
export function useForgetResults({ loginVersion, test, disabled }: Connection, reset: () => void): void {
  const testVersion = test?.loginVersion;
  // biome-ignore lint/correctness/useExhaustiveDependencies: these values are the reason to run, and are not read
  useEffect(() => reset(), [reset, loginVersion, testVersion, disabled]);
}
