import { PlainDiscover } from "../../connections/plain-discover.tsx";
import type { StartProps } from "../screens.ts";

export const Start = (props: StartProps) => (
  <PlainDiscover
    {...props}
    about="Offers each table and view as a read with filters, all off. For a join or a write, author a statement under Operations."
  />
);
