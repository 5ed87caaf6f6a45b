import { OpenAPIGenerator } from "@orpc/openapi";
import { ZodToJsonSchemaConverter } from "@orpc/zod/zod4";
import { z } from "zod";
import { routes } from "../builder/routes.ts";
import { asObject, mapValues } from "../platform/json.ts";
import { version } from "../platform/package.ts";
import { writeSchema } from "../writes/index.ts";

const refusal = {
  description: "Refused or failed. The message says what to do next.",
  content: { "application/json": { schema: { $ref: "#/components/schemas/Error" } } },
};

/** Generates the OpenAPI description of the HTTP API. */
export async function describeApi(serverUrl: string) {
  const generator = new OpenAPIGenerator({ schemaConverters: [new ZodToJsonSchemaConverter()] });
  const description = await generator.generate(routes, {
    info: {
      title: "Countersign",
      version,
      description: "Each operation's x-access lists the roles and the token scopes that may call it.",
    },
    servers: [{ url: serverUrl }],
    commonSchemas: {
      Write: { schema: writeSchema, strategy: "output" },
      Error: { schema: z.object({ code: z.string(), message: z.string(), data: z.record(z.string(), z.unknown()) }) },
    },
    components: {
      securitySchemes: {
        token: { type: "http", scheme: "bearer", description: "An agent or member token" },
        session: {
          type: "apiKey",
          in: "header",
          name: "Cookie",
          description: "From POST /api/auth/sign-in/email. Send Countersign's own origin as the Origin header.",
        },
      },
    },
  });
  const withRefusal = (operation: unknown) => ({
    ...asObject(operation),
    responses: { ...asObject(asObject(operation).responses), default: refusal },
  });
  return {
    ...description,
    paths: mapValues(asObject(description.paths), (item) => mapValues(asObject(item), withRefusal)),
  };
}
