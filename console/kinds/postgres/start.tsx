import type { Connection } from "../../api.ts";
import { PlainDiscover } from "../../connections/plain-discover.tsx";

export const Start = ({ connection }: { connection: Connection }) => (
  <PlainDiscover
    connection={connection}
    about="Offers each table and view as a read with filters, all off. For a join or a write, author a statement under Operations."
  />
);
