import { PlainDiscover } from "../../connections/plain-discover.tsx";
import type { StartProps } from "../screens.ts";

export const Discover = (props: StartProps) => (
  <PlainDiscover
    {...props}
    about="Lists the server's tools and reviews each one. Every tool starts switched off. When you enable a tool, Countersign pins its definition, and suspends the tool if the server changes its inputs or labels."
  />
);
