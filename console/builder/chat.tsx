import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Fragment, useState } from "react";
import { api, client } from "../api.ts";
import { Markdown } from "../models/markdown.tsx";
import { Step } from "../models/step.tsx";
import { StepTally } from "../models/step-tally.tsx";
import { WithModel } from "../models/with-model.tsx";
import { useOrg } from "../shell/org.ts";
import { Button, Spinner } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { HandoverCard } from "./handover.tsx";
import { type ChatEntry, useChat } from "./use-chat.ts";

interface ChatProps {
  /** The connection whose page is open beside the chat. */
  connection?: string | undefined;
}

function Entry({ of, tell }: { of: ChatEntry; tell: ((text: string) => void) | undefined }) {
  if (of.kind === "text") return <Markdown text={of.text} />;
  if (of.kind === "step") return <Step of={of} />;
  if (of.kind === "handover") return <HandoverCard of={of.handover} tell={tell} />;
  if (of.kind === "problem")
    return of.error.code === "cancelled" ? <Notice>{of.error.message}</Notice> : <Problem error={of.error} />;
  return (
    <div className="my-3 ml-auto w-fit max-w-[90%] space-y-1 rounded-lg bg-sunken px-3 py-2 first:mt-0">
      <p className="whitespace-pre-wrap wrap-anywhere">
        <span className="sr-only">You: </span>
        {of.text}
      </p>
      {of.removed && (
        <p className="text-xs text-muted">
          Text that looked like a secret was removed from this message. It was not stored or sent to the model.
        </p>
      )}
    </div>
  );
}

/** If the entry at `index` is the model's last text in an answer, returns that answer's steps. */
function stepsConcludedAt(entries: ChatEntry[], index: number) {
  const next = entries[index + 1]?.kind;
  if (entries[index]?.kind !== "text" || next === "text" || next === "step") return [];
  const before = entries.slice(0, index);
  return before.slice(before.findLastIndex(({ kind }) => kind === "person")).filter((entry) => entry.kind === "step");
}

function Conversation({ connection }: ChatProps) {
  const { org } = useOrg();
  const { query, send, entries, busy } = useChat(connection);
  const stop = useMutation(api.builder.stop.mutationOptions());
  const [text, setText] = useState("");
  const lastTurn = entries.findLastIndex(({ kind }) => kind === "person");
  function submit() {
    if (busy || !text.trim()) return;
    setText("");
    send.mutate(text, { onError: () => setText((typed) => typed || text) });
  }
  return (
    <Loaded query={query}>
      {() => (
        <div className="flex min-h-0 flex-1 flex-col gap-3">
          {/* The browser keeps a reversed column scrolled to its end as it grows, unless the reader scrolls up. */}
          <div
            role="log"
            aria-label="Conversation"
            aria-busy={busy}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling area must be reachable by keyboard
            tabIndex={0}
            className="relative flex min-h-0 flex-1 flex-col-reverse overflow-y-auto"
          >
            <div className="mb-auto space-y-2">
              {entries.length === 0 && (
                <p className="text-muted">
                  Say what an agent should be able to do, or paste a curl command or the address of a documentation
                  page. The Builder creates the connection, proves its operations and drafts the agent. You enter the
                  credentials and make the draft live.
                </p>
              )}
              {entries.map((entry, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: entries have no ids, and keep their order
                <Fragment key={index}>
                  <Entry of={entry} tell={index > lastTurn && !busy ? send.mutate : undefined} />
                  {(index < lastTurn || !busy) && <StepTally steps={stepsConcludedAt(entries, index)} />}
                </Fragment>
              ))}
              {busy && (
                <p className="flex items-center gap-2 text-muted">
                  <Spinner /> Working…
                </p>
              )}
            </div>
          </div>
          <Problem error={send.error ?? stop.error} />
          <div className="space-y-2">
            <textarea
              aria-label="Message to the Builder"
              placeholder={
                entries.length === 0
                  ? "Let the invoice agent fetch POs from finance"
                  : "Reply, or ask for something else"
              }
              className="control block max-h-40 min-h-16 field-sizing-content py-2"
              value={text}
              onChange={({ target }) => setText(target.value)}
              onKeyDown={(event) => {
                if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
                event.preventDefault();
                submit();
              }}
            />
            <div className="flex justify-between gap-2">
              {busy ? (
                <Button className="ml-auto" key="stop" busy={stop.isPending} onClick={() => stop.mutate({ org })}>
                  Stop
                </Button>
              ) : (
                <Button look="primary" onClick={submit}>
                  Send
                </Button>
              )}
              {entries.length > 0 && !busy && (
                <Ask
                  label="Start over"
                  buttonLook="quiet"
                  title="Erase this conversation?"
                  submit="Erase it"
                  look="danger"
                  run={() => client.builder.clear({ org })}
                >
                  <p>Everything that the Builder has set up is kept.</p>
                </Ask>
              )}
            </div>
          </div>
        </div>
      )}
    </Loaded>
  );
}

export function Chat(props: ChatProps) {
  const { org, me } = useOrg();
  const otherwise = (
    <>
      Or use your own assistant: connect it to <code>{me.publicUrl}/mcp/admin</code> with{" "}
      <Link to="/orgs/$org/settings" params={{ org }} search={{ tab: "tokens" }} className="link">
        an admin token
      </Link>
      , and it has the same tools.
    </>
  );
  return (
    <WithModel what="The Builder" otherwise={otherwise}>
      <Conversation {...props} />
    </WithModel>
  );
}
