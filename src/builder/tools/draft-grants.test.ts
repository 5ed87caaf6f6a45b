import { expect, test } from "vitest";
import { changeAgentGrants, changeStageGrants } from "./draft-grants.ts";

const name = "finance.pay";
const atMost = (maximum) => ({ properties: { amount: { maximum } } });
const rateLimit = { calls: 10, seconds: 3600 };
const capped = { name, fixed: { currency: "EUR" }, narrow: atMost(500), rateLimit };
const adding = (change, loosen = []) => changeAgentGrants({ current: [capped], live: [] }, { add: [change] }, loosen);

test("terms that a change leaves out are kept, and stricter ones need no consent", () => {
  expect(adding(name)).toEqual([capped]);
  expect(adding("finance.getInvoice")).toEqual([capped, "finance.getInvoice"]);
  expect(adding({ name, narrow: atMost(100) })).toEqual([{ ...capped, narrow: atMost(100) }]);
});

test.for([
  [{ narrow: atMost(501) }, "amount is at most 500"],
  [{ narrow: { properties: { note: { maxLength: 5 } } } }, "amount is at most 500"],
  [{ narrow: null }, "amount is at most 500"],
  [{ fixed: { currency: "USD" } }, 'currency is fixed at "EUR"'],
  [{ fixed: {} }, 'currency is fixed at "EUR"'],
  [{ rateLimit: { calls: 10, seconds: 60 } }, "at most 10 calls"],
])("%j allows more, so it is refused unless the grant is named in loosen", ([terms, limit]) => {
  expect(() => adding({ name, ...terms })).toThrow(limit);
  expect(() => adding({ name, ...terms }, ["finance.other"])).toThrow(limit);
  expect(adding({ name, ...terms }, [name])).not.toEqual([capped]);
});

test("null removes a term, and a grant without terms is a plain name", () => {
  expect(adding({ name, fixed: null, narrow: null, rateLimit: null }, [name])).toEqual([name]);
});

test("a grant that is removed and added again gets its live terms back, unless the draft holds it otherwise", () => {
  expect(changeAgentGrants({ current: [], live: [capped] }, { add: [name] }, [])).toEqual([capped]);
  expect(changeAgentGrants({ current: [name], live: [capped] }, { add: [name] }, [])).toEqual([name]);
});

test("a stage's terms survive a new name for the stage, and each stage keeps its own", () => {
  const resourcesOf = (versions, stages) => changeStageGrants(versions, stages, []).map(({ resources }) => resources);
  const [limited, free] = [
    { name: "small", resources: [capped] },
    { name: "large", resources: [name] },
  ];
  expect(resourcesOf([[limited]], [{ name: "renamed", resources: [name] }])).toEqual([[capped]]);
  expect(resourcesOf([[], [limited]], [{ name: "small", resources: [name] }])).toEqual([[capped]]);
  expect(resourcesOf([[limited, free]], [{ ...limited, resources: [name] }, free])).toEqual([[capped], [name]]);
});

test("a limited grant does not become a stage's call, which has no terms, by accident", () => {
  const [earlier, calling] = [[[{ name: "pay", resources: [capped] }]], [{ name: "pay", call: name }]];
  expect(() => changeStageGrants(earlier, calling, [])).toThrow("a stage with call has none");
  expect(changeStageGrants(earlier, calling, [name])).toMatchObject(calling);
});
