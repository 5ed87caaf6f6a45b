import { kinds } from "./kinds.ts";

/** Shows each kind's button for creating a connection without the New connection form. */
export const KindShortcuts = () =>
  Object.entries(kinds).map(([kind, { Shortcut }]) => Shortcut && <Shortcut key={kind} />);
