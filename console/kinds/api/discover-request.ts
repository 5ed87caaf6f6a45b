import type { Inputs, Outputs } from "../../api.ts";
import { postWithProgress } from "../../progress.ts";

export type Source = Omit<Inputs["connections"]["discover"], "org" | "connection">;

export const discoverWithProgress = (
  org: string,
  connection: string,
  source: Source,
  onProgress: (step: string) => void,
): Promise<Outputs["connections"]["discover"]> =>
  postWithProgress(`/orgs/${org}/connections/${connection}/discover`, source, onProgress);
