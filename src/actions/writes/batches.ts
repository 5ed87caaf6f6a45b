// Following and stopping the writes that a person approved together.

import { z } from "zod";
import { id } from "../../platform/input.ts";
import { batchSchema, getBatch, listBatches, stopSending } from "../../writes/index.ts";
import { personOrgAction } from "../action.ts";
import { inOrg } from "../schemas.ts";
import { deciderOf, stoppedSchema } from "./view.ts";

const DECIDERS = { ability: "decide" } as const;
const inBatch = inOrg.extend({ batchId: id });

export const list = personOrgAction(
  "GET",
  "/batches",
  "List the bulk approvals that are being sent, or were not wholly sent",
  DECIDERS,
)
  .input(inOrg)
  .output(z.object({ items: z.array(batchSchema) }))
  .handler(async ({ context: { services, org } }) => ({ items: await listBatches(services.store.db, org.id) }));

export const get = personOrgAction("GET", "/batches/{batchId}", "Show the progress of a bulk approval", DECIDERS)
  .input(inBatch)
  .output(batchSchema)
  .handler(({ context: { services, org }, input }) => getBatch(services.store.db, org.id, input.batchId));

export const stop = personOrgAction(
  "POST",
  "/batches/{batchId}/stop",
  "Return a bulk approval's unsent writes to pending",
  DECIDERS,
)
  .input(inBatch)
  .output(stoppedSchema)
  .handler(async ({ context, input: { batchId } }) => ({
    stopped: await stopSending(context.services, deciderOf(context), { batchId }),
  }));
