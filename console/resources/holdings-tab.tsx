import { SectionHeader } from "../ui/layout.tsx";
import { Empty } from "../ui/loaded.tsx";
import type { Resource } from "./areas.tsx";
import { GrantTable } from "./grants/grant-table.tsx";

/** Lists the resources that a function or a script holds, which follow from its source or its stages. */
export const HoldingsTab = ({ resource: { version, operations }, about }: { resource: Resource; about: string }) => (
  <>
    <SectionHeader title={`What version ${version} holds`} about={about} />
    {operations.length === 0 ? (
      <Empty title="This version holds no resources" />
    ) : (
      <GrantTable grants={operations.map(({ name }) => name)} standing={operations} />
    )}
  </>
);
