// The route at which webhook triggers receive their deliveries. The signature is the only credential.

import type { Services } from "../actions/services.ts";
import { CountersignError } from "../platform/errors.ts";
import { countOversized, receive } from "../triggers/webhook.ts";
import { type HttpContext, parseJsonBody, readBody } from "./request.ts";

export const webhookRoute = (services: Services) => async (http: HttpContext) => {
  const { deliveryMb, jsonDepth } = services.limits;
  const id = http.req.param("id") ?? "";
  const bytes = await readBody(http, deliveryMb).catch(async (error) => {
    if (error instanceof CountersignError && error.code === "limit_exceeded") await countOversized(services, id);
    throw error;
  });
  const delivery = { bytes, header: (name: string) => http.req.header(name) };
  const status = await receive(services, id, delivery, (payload) => parseJsonBody(payload, jsonDepth));
  return http.json({ status }, status === "accepted" ? 202 : 200);
};
