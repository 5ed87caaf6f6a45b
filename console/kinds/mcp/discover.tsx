import { PlainDiscover } from "../../connections/plain-discover.tsx";
import type { StartProps } from "../screens.ts";

export const Discover = (props: StartProps) => (
  <PlainDiscover
    {...props}
    about="Lists the server's tools and reviews each one. All start off. A tool that you enable is pinned, and is suspended if the server changes its inputs or labels."
  />
);
