// Everything that needs the `pg` package. This module is loaded when a database is first used.
export { author } from "./author.ts";
export { discover } from "./discover.ts";
export { prove } from "./prove.ts";
export { send } from "./send.ts";
export { closePools } from "./session/pools.ts";
export { browse } from "./tables.ts";
