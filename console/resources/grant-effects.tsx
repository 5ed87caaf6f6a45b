// Arranges what the go-live dialog says of grants and limits, so that the terms of a gained grant are said once.
import type { Outputs } from "../api.ts";
import { Disclosure } from "../ui/values.tsx";
import { CancelledWrites, HolderChange, LimitChanges, WouldBreak } from "./activation-effects.tsx";
import type { VersionId } from "./areas.tsx";
import { TermsList } from "./version-terms.tsx";

type Props = Omit<Outputs["agents"]["activation"], "triggers" | "setsAsideDraft" | "toRun"> & VersionId;

export function GrantEffects(props: Props) {
  const { area, name, liveVersion, changes, limits, terms, limitWarnings, cancels, wouldBreak } = props;
  const self = area === "agents" ? name : `${area}.${name}`;
  const gained = new Set(changes.find(({ holder }) => holder === self)?.gains.map((held) => held.name));
  // An agent's `terms` leave out those of its script's stages, so these stay among the limits.
  const otherLimits = limits.filter(
    ({ holder, resource, where, change }) =>
      change !== "added" || holder !== self || !gained.has(resource) || (area === "agents" && where),
  );
  const otherTerms = terms.filter(({ resource }) => !gained.has(resource));
  const gains = changes.map((change) => (
    <HolderChange key={change.holder} {...change} terms={change.holder === self ? terms : []} />
  ));
  // What a later version breaks, loosens or cancels matters more than what it gains.
  const isFirst = liveVersion === null;
  return (
    <>
      {isFirst && gains}
      <WouldBreak wouldBreak={wouldBreak} />
      <LimitChanges limits={otherLimits} limitWarnings={limitWarnings} />
      <CancelledWrites {...cancels} />
      {changes.length + limits.length + cancels.count + wouldBreak.length === 0 && (
        <p>Nobody gains or loses an operation. No limit changes, and no waiting write is cancelled.</p>
      )}
      {!isFirst && gains}
      {otherTerms.length > 0 && (
        <Disclosure title={otherTerms.length < terms.length ? "Its other terms" : "All its terms"}>
          <TermsList terms={otherTerms} />
        </Disclosure>
      )}
    </>
  );
}
