// Cards for the steps that the Builder must leave to a person. Each card opens the console's usual form, which shows
// facts from the server and nothing that the model said.
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { DraftedTriggers } from "../agents/triggers/effects.tsx";
import { api, client } from "../api.ts";
import { Sentence } from "../approvals/wording.tsx";
import { ConnectionLink } from "../connections/connection-link.tsx";
import { asObject } from "../json.ts";
import { kinds } from "../kinds/kinds.ts";
import { OperationPanel } from "../operations/operation-panel.tsx";
import { LimitChanges } from "../resources/activation-effects.tsx";
import { ReferenceLink, type Resource, type VersionId } from "../resources/areas.tsx";
import { MakeLive } from "../resources/make-live.tsx";
import { TermsList } from "../resources/version-terms.tsx";
import { useOrg } from "../shell/org.ts";
import { ClassBadge, Status } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { ValuesTable } from "../ui/values.tsx";
import { CredentialCard } from "./credential-card.tsx";
import type { ChatEntry } from "./use-chat.ts";

type Handover = Extract<ChatEntry, { kind: "handover" }>["handover"];

interface Props<For extends Handover["for"]> {
  of: Extract<Handover, { for: For }>;
  /** Sends the Builder a message. Absent once the conversation has moved on. */
  tell: ((text: string) => void) | undefined;
}

const Card = ({ title, children }: { title: ReactNode; children?: ReactNode }) => (
  <div className="card space-y-3 p-3 wrap-anywhere has-[.button-primary]:border-accent">
    <p className="font-medium">{title}</p>
    {children}
  </div>
);

const GoOn = ({ tell, text }: { tell: Props<never>["tell"]; text: string }) =>
  tell && (
    <Button look="primary" onClick={() => tell(text)}>
      Go on
    </Button>
  );

function OperationCard({ of: { connection, operation, environment, ...handover }, tell }: Props<"operation">) {
  const { org } = useOrg();
  const [opened, setOpened] = useState(false);
  const owner = useQuery(api.connections.get.queryOptions({ input: { org, connection } })).data;
  const reference = `${connection}.${operation}`;
  const input = asObject(handover.input);
  const hasInput = Object.keys(input).length > 0;
  const suggestion = hasInput || environment ? { input, environment, by: { via: "builder" } } : undefined;
  const isTurnedOn = owner && kinds[owner.kind].TurnOn !== undefined;
  return (
    <Loaded query={useQuery(api.operations.get.queryOptions({ input: { org, connection, operation } }))}>
      {(found) => (
        <Card
          title={
            <>
              <code>{reference}</code> <ClassBadge of={found} /> <Status of={found.status} />
            </>
          }
        >
          {found.state !== "enabled" && <p>Check what this operation does before you enable it.</p>}
          {hasInput && !isTurnedOn && found.state !== "enabled" && (
            <>
              <p className="text-muted">The Builder suggests this input, and the form has it filled in:</p>
              <ValuesTable of={input} />
            </>
          )}
          <div className="flex flex-wrap gap-2">
            <Button look={found.state === "enabled" ? "plain" : "primary"} onClick={() => setOpened(true)}>
              {found.state === "enabled" ? "Open" : "Check and enable"}
            </Button>
            {found.state === "enabled" && <GoOn tell={tell} text={`${reference} is enabled. Go on.`} />}
          </div>
          {opened && owner && (
            <OperationPanel
              connection={owner}
              name={operation}
              suggestion={suggestion}
              onClose={() => setOpened(false)}
            />
          )}
        </Card>
      )}
    </Loaded>
  );
}

/** The draft's terms, and every way in which it would allow more than the live version does. */
function DraftedTerms({ area, name, version }: VersionId) {
  const { org } = useOrg();
  return (
    <Loaded query={useQuery(api[area].activation.queryOptions({ input: { org, name, version } }))}>
      {({ terms, limits, limitWarnings }) => (
        <>
          <TermsList terms={terms} />
          <LimitChanges
            limits={limits.filter(({ change }) => change !== "added" && change !== "tightened")}
            limitWarnings={limitWarnings}
          />
        </>
      )}
    </Loaded>
  );
}

function GoLiveCard({ of: { area, name, version } }: Props<"go_live">) {
  const { org } = useOrg();
  const input = { org, name, version };
  const query = useQuery<Resource>({
    queryKey: api[area].get.queryKey({ input }),
    queryFn: () => client[area].get(input),
  });
  return (
    <Loaded query={query}>
      {({ live, draftVersion, gains }) => (
        <Card
          title={
            <>
              Version {version} of <ReferenceLink to={area === "agents" ? name : `${area}.${name}`} />{" "}
              <Status of={live ? "live" : version === draftVersion ? "draft" : "replaced"} />
            </>
          }
        >
          {version === draftVersion && (
            <>
              {gains.length > 0 && (
                <p>
                  This version gains <code>{gains.join(", ")}</code>.
                </p>
              )}
              <DraftedTerms area={area} name={name} version={version} />
              {area === "agents" && <DraftedTriggers agent={name} version={version} />}
              <MakeLive
                of={{ area, name, version }}
                label={area === "agents" ? "Apply & make live" : "Make live"}
                look="primary"
              />
            </>
          )}
        </Card>
      )}
    </Loaded>
  );
}

function DecisionCard({ of: { writeId }, tell }: Props<"decision">) {
  const { org } = useOrg();
  return (
    <Loaded query={useQuery(api.writes.get.queryOptions({ input: { org, writeId } }))}>
      {(write) => (
        <Card
          title={
            <>
              <Sentence write={write} /> <Status of={write.status} />
            </>
          }
        >
          {write.status === "pending" ? (
            <Link to="/orgs/$org/approvals/$writeId" params={{ org, writeId }} className="button button-primary">
              Review it
            </Link>
          ) : (
            <GoOn tell={tell} text={`The write ${writeId} is ${write.status}. Go on.`} />
          )}
        </Card>
      )}
    </Loaded>
  );
}

export function HandoverCard({ of, tell }: Props<Handover["for"]>) {
  if (of.for === "operation") return <OperationCard of={of} tell={tell} />;
  if (of.for === "go_live") return <GoLiveCard of={of} tell={tell} />;
  if (of.for === "decision") return <DecisionCard of={of} tell={tell} />;
  return (
    <Card
      title={
        <>
          The credential for <ConnectionLink name={of.connection} />
        </>
      }
    >
      {tell && <CredentialCard name={of.connection} slot={of.slot} tell={tell} />}
    </Card>
  );
}
