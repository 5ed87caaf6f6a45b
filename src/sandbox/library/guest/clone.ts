// As in thread/guest.ts, this source text runs inside the sandbox, so it cannot use imports or outer variables.

/** `structuredClone`, which keeps dates, maps, sets, bytes, errors and cycles. */
export function clonePart() {
  const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

  function refuse(what: string): never {
    throw new DOMException(`${what} cannot be cloned.`, "DataCloneError");
  }

  function structuredClone(original: unknown, options?: { transfer?: unknown[] }) {
    if (options?.transfer?.length) refuse("A value with `transfer`");
    const copies = new Map<unknown, unknown>();

    function copyError(error: Error) {
      const copy = new (ERRORS.find(({ name }) => name === error.name) ?? Error)(error.message);
      copies.set(error, copy);
      for (const key of Object.hasOwn(error, "cause") ? ["stack", "cause"] : ["stack"])
        Object.defineProperty(copy, key, { value: clone(Reflect.get(error, key)), writable: true, configurable: true });
      return copy;
    }

    function copyFields(value: object, copy: object) {
      copies.set(value, copy);
      for (const key of Object.keys(value)) {
        const field = clone(Reflect.get(value, key));
        // Assigning to __proto__ would set the prototype.
        if (key !== "__proto__") Reflect.set(copy, key, field);
        else Object.defineProperty(copy, key, { value: field, enumerable: true, writable: true, configurable: true });
      }
      return copy;
    }

    function copyOf(value: object): unknown {
      if (Array.isArray(value)) return copyFields(value, new Array(value.length));
      if (Object.getPrototypeOf(value) === Object.prototype) return copyFields(value, {});
      if (value instanceof Date) return new Date(value.getTime());
      if (value instanceof RegExp) return new RegExp(value.source, value.flags);
      if (value instanceof ArrayBuffer) return value.slice(0);
      if (value instanceof Error) return copyError(value);
      if (value instanceof Map || value instanceof Set) {
        const copy = value instanceof Map ? new Map() : new Set();
        copies.set(value, copy);
        for (const [key, item] of value.entries())
          if (copy instanceof Map) copy.set(clone(key), clone(item));
          else copy.add(clone(item));
        return copy;
      }
      const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
      if (ArrayBuffer.isView(value)) {
        const length = value.byteLength / (Reflect.get(value, "BYTES_PER_ELEMENT") ?? 1);
        return Reflect.construct(Reflect.get(globalThis, kind), [clone(value.buffer), value.byteOffset, length]);
      }
      if (/^(Number|String|Boolean|BigInt)$/.test(kind)) return Object(value.valueOf());
      if (kind === "Promise") throw new TypeError("structuredClone was given a promise. Await it first.");
      return kind === "Object" ? copyFields(value, {}) : refuse(`A ${kind}`);
    }

    function clone(value: unknown): unknown {
      if (typeof value === "function" || typeof value === "symbol") refuse(`A ${typeof value}`);
      if (typeof value !== "object" || value === null) return value;
      if (!copies.has(value)) copies.set(value, copyOf(value));
      return copies.get(value);
    }
    return clone(original);
  }

  return { structuredClone };
}
