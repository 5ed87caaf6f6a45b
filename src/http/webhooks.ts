// The route at which webhook triggers receive their deliveries. The signature is the only credential.

import type { Services } from "../actions/services.ts";
import { receive } from "../triggers/webhook.ts";
import { type HttpContext, parseJsonBody, readBody } from "./request.ts";

export const webhookRoute = (services: Services) => async (http: HttpContext) => {
  const { deliveryMb, jsonDepth } = services.limits;
  const delivery = { bytes: await readBody(http, deliveryMb), header: (name: string) => http.req.header(name) };
  const status = await receive(services, http.req.param("id") ?? "", delivery, (payload) =>
    parseJsonBody(payload, jsonDepth),
  );
  return http.json({ status }, status === "accepted" ? 202 : 200);
};
