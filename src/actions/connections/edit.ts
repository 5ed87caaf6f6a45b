// A credential is sent only to the origin that it was entered for: moving a connection to another needs it entered again.
import { z } from "zod";
import {
  type Connection,
  getConnection,
  insertConnection,
  requireFreeName,
  setCredential,
  updateConnection,
} from "../../catalog/connections.ts";
import { lapseTests } from "../../catalog/operations.ts";
import { type Credential, credentialSchema, slotOf } from "../../connectors/api/credential.ts";
import { kindSchema } from "../../connectors/registry.ts";
import { type Principal, requirePerson } from "../../identity/principal.ts";
import { invalidInput } from "../../platform/errors.ts";
import { httpUrl, slug } from "../../platform/input.ts";
import { digestOf } from "../../platform/json.ts";
import { orgAction } from "../action.ts";
import { change } from "../change.ts";
import { inConnection, inOrg } from "../schemas.ts";
import { connectionSchema, viewConnection } from "./view.ts";

const fields = z.strictObject({
  name: slug.refine((name) => name !== "functions", "is reserved"),
  kind: kindSchema,
  address: httpUrl
    .refine((address) => !/[?#]/.test(address), "must not hold a query or fragment: enter a key as a query credential")
    .transform((address) => new URL(address).href.replace(/\/+$/, "")),
  credential: credentialSchema.nullish(),
  provider: slug.nullish(),
});

export const create = orgAction({
  method: "POST",
  path: "/connections",
  summary: "Create a connection",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOrg.extend(fields.shape))
  .output(connectionSchema)
  .handler(({ context, input: { name, kind, address, credential = null, provider = null } }) =>
    change(context, async (tx, log) => {
      const id = await insertConnection(tx, { orgId: context.org.id, name, kind, address, provider });
      await setCredential(tx, context.gate.secrets, id, credential);
      await log("connection.create", name, { kind, address, provider, credential: credential?.type });
      return viewConnection(tx, context.org.id, name);
    }),
  );

type Edited = Pick<Connection, "name" | "address" | "provider">;

function checkEdit(
  principal: Principal,
  before: Connection,
  after: Edited,
  credential: Credential | null | undefined,
): void {
  if (after.address !== before.address) requirePerson(principal, "Changing an address");
  if (after.provider !== before.provider) requirePerson(principal, "Changing a provider");
  if (after.name !== before.name) requirePerson(principal, "Renaming a connection");
  // A header or parameter of a token's choosing would be added to every approved request, unseen.
  if (
    credential !== undefined &&
    before.credential &&
    digestOf(credential && slotOf(credential)) !== digestOf(before.credential)
  ) {
    requirePerson(principal, "Changing where a credential goes");
  }
  if (
    credential === undefined &&
    before.credential &&
    new URL(after.address).origin !== new URL(before.address).origin
  ) {
    throw invalidInput([
      { path: "credential", message: "must be entered again, because the new address has another origin" },
    ]);
  }
}

export const update = orgAction({
  method: "PATCH",
  path: "/connections/{connection}",
  summary: "Edit a connection, or rotate its credential",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inConnection.extend(fields.partial().shape))
  .output(connectionSchema)
  .handler(({ context, input }) =>
    change(context, async (tx, log) => {
      const before = await getConnection(tx, context.org.id, input.connection);
      const { name = before.name, address = before.address, provider = before.provider, credential } = input;
      checkEdit(context.principal, before, { name, address, provider }, credential);
      if (name !== before.name) await requireFreeName(tx, context.org.id, name);

      const moved = address !== before.address;
      const discovery = moved && before.discovery ? { ...before.discovery, url: null } : undefined;
      await updateConnection(tx, before.id, { name, address, provider, discovery });
      if (credential !== undefined) await setCredential(tx, context.gate.secrets, before.id, credential);
      if (moved || credential !== undefined) await lapseTests(tx, before.id);
      await log("connection.update", before.name, { name, address, provider, newCredential: credential !== undefined });
      return viewConnection(tx, context.org.id, name);
    }),
  );
