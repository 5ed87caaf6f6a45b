import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { client } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { Select } from "../../ui/fields.tsx";
import type { Area } from "../areas.tsx";

const ENVIRONMENTS = { live: "On Live", test: "On Test" };
type Environment = keyof typeof ENVIRONMENTS;

export const TESTS_ABOUT =
  "A test makes real reads. Its writes are checked and prepared, but never sent or put up for approval.";

/**
 * Returns a mutation that runs a version's tests. `versionToTest` may save a version first. If it returns undefined,
 * nothing is run.
 */
export function useTests(area: Area, name: string, versionToTest: () => number | Promise<number | undefined>) {
  const { org } = useOrg();
  return useMutation({
    async mutationFn(environment: Environment) {
      const version = await versionToTest();
      return version === undefined ? null : client[area].test({ org, name, version, environment });
    },
  });
}
export type Tests = ReturnType<typeof useTests>;

export function RunTests({ tests, label }: { tests: Tests; label: string }) {
  const [environment, setEnvironment] = useState<Environment>("live");
  return (
    <div className="flex gap-2">
      <Select
        aria-label="Environment"
        className="w-auto"
        options={ENVIRONMENTS}
        value={environment}
        onChange={setEnvironment}
      />
      <Button busy={tests.isPending} onClick={() => tests.mutate(environment)}>
        {label}
      </Button>
    </div>
  );
}
