// The moments in a node's talk with its store at which a fault can be aimed, as `keepBack` in support/relay.ts takes them.
const COMMIT = /\bcommit\0/;
const CLAIM = /write\.sending/;

export const MOMENTS = {
  lockTaken: { statement: /update "organizations"/ },
  tokenChecked: { statement: /from "tokens" left join/ },
  holdCommitted: { statement: COMMIT, after: /insert into "writes"/ },
  claimHalfSent: { statement: CLAIM, halfSent: true },
  claimLogged: { statement: CLAIM },
  claimCommitted: { statement: COMMIT, after: CLAIM },
  outcomeLogged: { statement: /write\.sent/ },
};
