import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, type Connection, type Operation } from "../api.ts";
import { WriteLink } from "../approvals/write-link.tsx";
import { useEnvironment } from "../connections/environment.tsx";
import { InputForm } from "../forms/input-form.tsx";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { Disclosure, Fact, Facts } from "../ui/values.tsx";
import { CallResult } from "./call-result.tsx";
import { useClassFields } from "./class-fields.tsx";
import { SuggestedBy, type Suggestion } from "./suggestion.tsx";

function WaitingProof({ writeId, status }: Operation["waitingProofs"][number]) {
  const review = (
    <WriteLink writeId={writeId} className="button button-primary">
      Review it
    </WriteLink>
  );
  return (
    <Notice tone="warn" action={review}>
      {status === "pending" &&
        "This operation's proof is a real write, and is waiting for approval. Nothing has been sent."}
      {status === "unknown" &&
        "This operation's proof may have taken effect. Check in the system, then record what you found on the write's page."}
      {(status === "approved" || status === "sending") && "This operation's proof was approved, and is being sent."}
    </Notice>
  );
}

export interface ProveProps {
  connection: Connection;
  operation: Operation;
  suggestion?: Suggestion | undefined;
}

export function Prove({ connection, operation, suggestion }: ProveProps) {
  const { org } = useOrg();
  const enable = useMutation(api.operations.enable.mutationOptions());
  const { proofRollsBack, outputs, oneLineInputs, labelsAreHints = false } = kinds[connection.kind];
  const { writes, choice, fields } = useClassFields(operation, labelsAreHints);
  const waits = writes && !proofRollsBack;
  const { environment, field } = useEnvironment(
    connection,
    writes || suggestion?.environment === "test" ? "test" : "live",
  );
  const { reset } = enable;
  const isRelaxed = operation.bodyCheck === "relaxed";
  // The refusal of a body is out of date once its check is relaxed.
  useEffect(() => {
    if (isRelaxed) reset();
  }, [isRelaxed, reset]);
  if (enable.data && !("writeId" in enable.data) && operation.state === "enabled")
    return <CallResult result={enable.data} View={outputs?.[operation.name]} />;

  const form = (
    <>
      {suggestion && <SuggestedBy by={suggestion.by} />}
      <InputForm
        filled={suggestion?.input}
        schema={operation.inputSchema}
        isGuide={isRelaxed}
        oneLine={oneLineInputs}
        submit={waits ? "Ask for the proof" : "Prove and enable"}
        state={enable}
        onSubmit={(input) =>
          enable.mutate({ org, connection: connection.name, operation: operation.name, input, environment, ...choice })
        }
      >
        {fields}
        {field}
      </InputForm>
    </>
  );
  if (operation.waitingProofs.length > 0) {
    return (
      <>
        {operation.waitingProofs.map((proof) => (
          <WaitingProof key={proof.writeId} {...proof} />
        ))}
        <Disclosure title="Ask for another proof">{form}</Disclosure>
      </>
    );
  }
  if (operation.state === "enabled")
    return (
      <Disclosure title="Prove it again" open={suggestion !== undefined}>
        {form}
      </Disclosure>
    );
  return (
    <section className="card space-y-3 p-4">
      <h3 className="font-semibold">Enable it by one real call</h3>
      <p className="text-muted">
        {waits
          ? "The proof is a real write, so choose values that do no harm. It is sent only after a person approves it."
          : "Enter an input that you know is valid, such as an existing id. The operation is enabled only if the call works."}
        {writes && !waits && " The statement runs in a transaction that is rolled back."}
      </p>
      {form}
    </section>
  );
}

type Proof = NonNullable<Operation["proof"]>;

function explain({ kind, declared, observed }: Proof["differences"][number]): string {
  if (kind === "missing") return "is described as required, but was missing";
  return kind === "undeclared"
    ? "was in the response, but is not described"
    : `is described as ${declared.join(" or ")}, but arrived as ${observed.join(" or ")}`;
}

export function ProofRecord({ proof: { at, by, shape, differences } }: { proof: Proof }) {
  return (
    <>
      {differences.length > 0 && (
        <Notice tone="warn">
          The response differs from the description. Countersign goes by the response:
          <ul className="list-inside list-disc">
            {differences.map((difference) => (
              <li key={difference.path}>
                <code>{difference.path || "The response"}</code> {explain(difference)}.
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <Disclosure title="The output's shape">
        <p className="text-muted">
          From the proof that {by} made <Time at={at} />.
        </p>
        <Facts>
          {shape.map(({ path, types }) => (
            <Fact key={path} name={<code>{path || "(the response)"}</code>}>
              {types.join(" or ")}
            </Fact>
          ))}
        </Facts>
      </Disclosure>
    </>
  );
}
