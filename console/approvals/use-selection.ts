import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { client, fetchAll, type Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { useUrlState } from "../ui/url-state.ts";
import { MAX_WRITES } from "./batch-result.tsx";

/** As many ids as fit in a URL. */
const MAX_IN_URL = 200;

/**
 * The writes selected in the inbox. A selection among the `listed` writes is kept in the URL. A larger one is kept in memory
 * while the `filter` stays the same, and never takes in a write that arrives later.
 */
export function useSelection(
  listed: Write[],
  filter: { tab: string; runId?: string | undefined; batchId?: string | undefined },
) {
  const { org } = useOrg();
  const [inUrl, setInUrl] = useUrlState("selected");
  const [held, setHeld] = useState<{ view: string; writes: Write[] }>();
  const view = JSON.stringify([org, filter]);
  if (held && held.view !== view) setHeld(undefined);
  const ids = new Set(held?.writes.map(({ writeId }) => writeId) ?? inUrl.split("."));
  const selected = held?.writes ?? listed.filter(({ writeId }) => ids.has(writeId));

  function select(writes: Write[]) {
    const listedIds = new Set(listed.map(({ writeId }) => writeId));
    const fits = writes.length <= MAX_IN_URL && writes.every(({ writeId }) => listedIds.has(writeId));
    // Lists are newest first, and the oldest writes are kept because later ones may depend on them.
    setHeld(fits ? undefined : { view, writes: writes.slice(-MAX_WRITES) });
    setInUrl(fits ? writes.map(({ writeId }) => writeId).join(".") : "");
  }
  const toggle = (write: Write) =>
    select(ids.has(write.writeId) ? selected.filter(({ writeId }) => writeId !== write.writeId) : [write, ...selected]);
  const { runId, batchId } = filter;
  const selectWaiting = useMutation({
    mutationFn: () => fetchAll((page) => client.writes.list({ org, status: "pending", runId, batchId, ...page })),
    onSuccess: select,
  });
  return { ids, selected, select, toggle, selectWaiting };
}
