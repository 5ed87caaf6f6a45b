import type { Connection } from "../../api.ts";
import { PlainDiscover } from "../../connections/plain-discover.tsx";

export const Discover = ({ connection }: { connection: Connection }) => (
  <PlainDiscover
    connection={connection}
    about="Lists the server's tools and reviews each one. All start off. A tool that you enable is pinned, and is suspended if the server changes its inputs or labels."
  />
);
