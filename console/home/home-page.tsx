import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { FailingTriggers } from "../agents/triggers/overview.tsx";
import { api } from "../api.ts";
import { Chat } from "../builder/chat.tsx";
import { KindShortcuts } from "../kinds/shortcuts.tsx";
import { FirstRunChecklist } from "../shell/first-run.tsx";
import { useOrg } from "../shell/org.ts";
import { Page, Section } from "../ui/layout.tsx";

function ByHand() {
  const { org } = useOrg();
  const { data } = useQuery(api.connections.list.queryOptions({ input: { org, limit: 1 } }));
  return (
    <Section
      title={data?.items.length === 0 ? "Nothing is connected yet" : "Connect another system"}
      about="You can also connect a system yourself, without a model: enter an address and a credential, or start from a request that works."
    >
      <div className="flex flex-wrap gap-2">
        <Link to="/orgs/$org/new-connection" params={{ org }} className="button">
          Connect a system
        </Link>
        <KindShortcuts />
      </div>
    </Section>
  );
}

/** An Admin's first screen. */
export const HomePage = () => (
  <Page narrow title="Home">
    <FailingTriggers />
    <Section title="What do you need?">
      <div className="flex max-h-[70dvh] flex-col">
        <Chat />
      </div>
    </Section>
    <FirstRunChecklist />
    <ByHand />
  </Page>
);
