import type { Connection } from "../api.ts";
import { Status } from "../ui/badge.tsx";

export const ConnectionStatus = ({ connection: { status, statusReason } }: { connection: Connection }) => (
  <span className="inline-flex" title={statusReason ?? undefined}>
    <Status of={status} />
  </span>
);
