// Makes each request of a call depend on the call's permit, up to the moment before the request's first byte.
import { publicError } from "../logger.ts";
import type { Permit } from "../permit.ts";
import { isHeldBack } from "./breakdown.ts";
import type { Egress } from "./egress.ts";
import { NotSent } from "./streamed.ts";

/** A request that was held back has sent no byte, so starting it again is no retry. */
export function permittedEgress(egress: Egress, { isCurrent: mayStart, confirm }: Permit): Egress {
  const findRefusal = () => confirm().then(() => undefined, publicError);
  const permitted: Egress = {
    socket: egress.socket,
    async exchange(request) {
      const error = mayStart() ? undefined : await findRefusal();
      if (error) return { ended: "not_sent", error };
      const result = await egress.exchange({ ...request, mayStart });
      return result.ended === "not_sent" && isHeldBack(result.error) ? permitted.exchange(request) : result;
    },
    async fetch(url, options) {
      const refusal = mayStart() ? undefined : await findRefusal();
      if (refusal) throw new NotSent(refusal);
      return egress.fetch(url, { ...options, mayStart }).catch((error) => {
        if (error instanceof NotSent && isHeldBack(error)) return permitted.fetch(url, options);
        throw error;
      });
    },
  };
  return permitted;
}
