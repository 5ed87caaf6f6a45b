import { PlainDiscover } from "../../connections/plain-discover.tsx";
import type { StartProps } from "../screens.ts";

export const Start = (props: StartProps) => (
  <PlainDiscover
    {...props}
    about="Lists each table and view as a read operation with filters. Every operation starts switched off. For a join or a write, author a statement under Operations."
  />
);
