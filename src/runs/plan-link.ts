import type { Receipt } from "../writes/index.ts";

/** Gives `planUrl` if several of a run's writes are pending, and one page can approve them together. */
export function linkToPlan(
  runId: string,
  writes: (Receipt | { status: "prepared" })[],
): { planUrl: string } | undefined {
  if (writes.length < 2) return undefined;
  const pending = writes.filter((write) => write.status !== "prepared").filter(({ status }) => status === "pending");
  // A run's plan includes the writes that it repeated. Code that waits in a script's stage has made its writes in that script's.
  const [first, ...others] = pending;
  const isOwn = others.length > 0 && pending.some((write) => write.runId === runId);
  const planId = isOwn ? runId : others.find((write) => write.runId === first?.runId)?.runId;
  return first && planId ? { planUrl: new URL(`plans/${planId}`, first.approvalUrl).href } : undefined;
}
