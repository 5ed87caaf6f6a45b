// As in guest.ts, this function's source text runs inside the sandbox, so it cannot use imports or outer variables.

/**
 * Makes it an error to read a field of something whose data has not arrived: a promise, or a write's receipt. That field
 * would be undefined, and could end up in a write as "Tracked in #undefined". Each guard is a prototype, so it costs
 * nothing for a field that is there, and the object can still be returned, logged and copied.
 */
export function guardMissingFields(receiptFields: string[]) {
  /** `refuse` throws for the fields that may not be missing. The language itself asks any object for `then` and `toJSON`. */
  const guardWith = (refuse: (key: string, owner: Record<string, unknown>) => void) =>
    new Proxy(
      {},
      {
        get(target, key, owner) {
          if (typeof key === "string" && !(key in target) && key !== "then" && key !== "toJSON") refuse(key, owner);
          return Reflect.get(target, key, owner);
        },
      },
    );

  function refusePromise(key: string): never {
    throw new TypeError(`A promise has no ${key}. Await it first.`);
  }
  Object.setPrototypeOf(Promise.prototype, guardWith(refusePromise));
  Object.defineProperty(Promise.prototype, Symbol.toPrimitive, {
    value: () => refusePromise("value for text or arithmetic"),
  });

  const receiptGuard = guardWith((key, { operation, status }) => {
    if (key === "output" ? status === "sent" : receiptFields.includes(key)) return;
    const [problem, field] =
      key === "output"
        ? [`has no output, because its write is ${status} and not sent`, "field"]
        : [`returns a write's receipt and not the system's answer, so it has no ${key}`, key];
    throw new TypeError(
      `${operation} ${problem}. Pass a field to a later write with writes.ref(write, ${JSON.stringify(field)}), or wait for the output with await writes.outcome(write).`,
    );
  });

  Object.defineProperty(receiptGuard, Symbol.toPrimitive, {
    value(this: { operation: string }) {
      throw new TypeError(
        `${this.operation} returns a write's receipt, which has no value for text or arithmetic. Use its writeId, or wait for the output with await writes.outcome(write).`,
      );
    },
  });

  function guardReceipt(_key: string, value: unknown) {
    if (typeof value !== "object" || value === null || !("writeId" in value && "operation" in value)) return value;
    return "approvalUrl" in value || "target" in value ? Object.setPrototypeOf(value, receiptGuard) : value;
  }

  /** Parses what the server has sent. Looking for receipts is slow, so the host says whether there may be any. */
  return (json: string, holdsWrites: number) => JSON.parse(json, holdsWrites ? guardReceipt : undefined);
}
