import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { useState } from "react";
import { api, LIVE, type Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { AnswerValues } from "../ui/answer-values.tsx";
import { Status } from "../ui/badge.tsx";
import { BesideOutput } from "../ui/beside-output.tsx";
import { Page, Section } from "../ui/layout.tsx";
import { LoadedPage } from "../ui/loaded.tsx";
import { Time } from "../ui/time.tsx";
import { Attempts } from "./attempts.tsx";
import { Decision } from "./decision.tsx";
import { Details } from "./details.tsx";
import { ExactRequest } from "./exact-request.tsx";
import { Flags } from "./flags.tsx";
import { Notices } from "./notices.tsx";
import { Outcome } from "./outcome.tsx";
import { PlaceInPlan } from "./plan-links.tsx";
import { Sentence, WriteValues } from "./wording.tsx";

const Erased = ({ write, at }: { write: Write; at: string }) => (
  <div className="space-y-2">
    <p>
      This write's values, its request and the system's answer were erased on <Time at={at} exactly />, under the
      organization's retention setting. This receipt is kept.
    </p>
    <p className="text-xs text-muted wrap-anywhere">
      Digest: <code>{write.digest}</code>
    </p>
  </div>
);

function WritePage({ write }: { write: Write }) {
  const { org } = useOrg();
  // The page refreshes itself. If the request changes while the person is reading, their approval must not count for
  // the new request.
  const [seenDigest, setSeenDigest] = useState(write.digest);
  return (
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
      <Outcome write={write} onRequeued={({ digest }) => setSeenDigest(digest)} />
      <PlaceInPlan write={write} />
      <Notices write={write} />
      <Section title="Values">
        {write.erasedAt ? <Erased write={write} at={write.erasedAt} /> : <WriteValues write={write} />}
        <ExactRequest write={write} />
      </Section>
      <Attempts write={write} />
      <Details write={write} />
      {(write.output ?? write.headers ?? write.content) !== undefined && (
        <Section title="The system's answer">
          {write.output != null && <AnswerValues of={write.output} />}
          <BesideOutput output={write.output} headers={write.headers} file={write.file} content={write.content} />
        </Section>
      )}
      <Decision write={write} seenDigest={seenDigest} onReadAgain={() => setSeenDigest(write.digest)} />
    </Page>
  );
}

/** A write with large files has megabytes of request, which must not be downloaded again every few seconds. */
const LARGE = { characters: 1_000_000, refetchInterval: 60_000 };

const isLarge = (request: Write["request"]) =>
  request !== undefined &&
  [request, ...("plan" in request ? request.plan.earlier : [])].some(
    (each) => "body" in each && (each.body?.length ?? 0) > LARGE.characters,
  );

export function ApprovalPage() {
  const { org, writeId } = useParams({ from: "/orgs/$org/approvals/$writeId" });
  const query = useQuery(
    api.writes.get.queryOptions({
      input: { org, writeId },
      refetchInterval: ({ state }) => (isLarge(state.data?.request) ? LARGE : LIVE).refetchInterval,
    }),
  );
  return <LoadedPage query={query}>{(write) => <WritePage key={writeId} write={write} />}</LoadedPage>;
}
