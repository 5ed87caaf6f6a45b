// The ways in which the judges look things up in a record.

export function by(items, key) {
  const groups = Map.groupBy(items, key);
  return (value) => groups.get(value) ?? [];
}

export const byKey = (items) => by(items, ({ key }) => key);

export const sentIn = ({ arrivals }) => arrivals.filter(({ method }) => method !== "GET");

export const heldIn = ({ writes }) => by(writes, ({ input }) => input.key);

/** For each status, what the upstream may have done with the request. `none` is that it never arrived. */
export const TRUE_OF = {
  sent: ["accept", "slow", "held", "cut"],
  failed: ["none", "reject"],
  unknown: ["none", "accept", "slow", "held", "cut", "reject", "fail", "drop", "stall"],
  pending: ["none"],
  refused: ["none"],
  cancelled: ["none"],
};

/** Gives a function that says whether a write may truly have a status: by the upstream's record, or by a person's finding. */
export function truthIn(record) {
  const [arrivalsOf, settlementsOf] = [byKey(sentIn(record)), byKey(record.settlements)];
  return (key, status) =>
    TRUE_OF[status]?.includes(arrivalsOf(key)[0]?.manner ?? "none") ||
    settlementsOf(key).some(({ outcome }) => outcome === status);
}
