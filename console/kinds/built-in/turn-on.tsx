import { useMutation } from "@tanstack/react-query";
import { api } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Form } from "../../ui/fields.tsx";

export function TurnOn({ connection, method }: { connection: string; method: string }) {
  const { org } = useOrg();
  const turnOn = useMutation(api.operations.turnOn.mutationOptions());
  return (
    <Form submit="Turn on" state={turnOn} onSubmit={() => turnOn.mutate({ org, connection, operations: [method] })}>
      <p className="text-muted">
        Countersign proved this connection when it reached the account, so the method needs no proof of its own.
      </p>
    </Form>
  );
}
