import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { api, LIVE } from "../api.ts";
import { Status } from "../ui/badge.tsx";
import { Page, Section } from "../ui/layout.tsx";
import { LoadedPage } from "../ui/loaded.tsx";
import { ValuesTable } from "../ui/values.tsx";
import { Decision } from "./decision.tsx";
import { Details } from "./details.tsx";
import { ExactRequest } from "./exact-request.tsx";
import { Flags } from "./flags.tsx";
import { Notices } from "./notices.tsx";
import { Sentence, WriteValues } from "./wording.tsx";

export function ApprovalPage() {
  const { org, writeId } = useParams({ from: "/orgs/$org/approvals/$writeId" });
  return (
    <LoadedPage query={useQuery(api.writes.get.queryOptions({ input: { org, writeId }, ...LIVE }))}>
      {(write) => (
        <Page
          narrow
          title={write.operation}
          heading={<Sentence write={write} />}
          parent={
            <Link to="/orgs/$org/approvals" params={{ org }}>
              ← Approvals
            </Link>
          }
          about={
            <span className="flex flex-wrap gap-2 pt-1">
              <Status of={write.status} />
              <Flags write={write} />
            </span>
          }
        >
          <Notices write={write} />
          <Section title="Values">
            <WriteValues write={write} />
            <ExactRequest write={write} />
          </Section>
          <Details write={write} />
          {write.output != null && (
            <Section title="The system's answer">
              <ValuesTable of={write.output} />
            </Section>
          )}
          <Decision key={writeId} write={write} />
        </Page>
      )}
    </LoadedPage>
  );
}
