import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, LIVE, type Outputs, pages } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { inWords } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Copyable } from "../../ui/copy.tsx";
import { Ask } from "../../ui/dialog.tsx";
import { Edit, pick } from "../../ui/edit.tsx";
import { type FormValues, Radios, TextField } from "../../ui/fields.tsx";
import { Section, SectionHeader } from "../../ui/layout.tsx";
import { Empty, List } from "../../ui/loaded.tsx";
import { Problem } from "../../ui/notice.tsx";
import { Table } from "../../ui/table.tsx";
import { ALL_EVENTS, chosenEvents, EventChoice, LastDelivery } from "./parts.tsx";

type Channel = Outputs["channels"]["update"];

const KINDS = { slack: "Slack: a message for people", webhook: "Webhook: signed JSON for a program" };
const URL_HINTS = {
  slack: "Copy the URL from your Slack app's Incoming Webhooks page. It is stored encrypted, and never shown again.",
  webhook: "Countersign posts each event to this URL. It is stored encrypted, and never shown again.",
};

const valuesOf = (field: FormValues) => ({ name: field("name"), events: chosenEvents(field) });

const Fields = ({ channel, hint }: { channel?: Pick<Channel, "name" | "events">; hint: string }) => (
  <>
    <TextField label="Name" name="name" defaultValue={channel?.name} required maxLength={100} />
    <TextField label={channel ? "New URL" : "URL"} name="url" type="url" required={!channel} hint={hint} />
    <EventChoice label="Tell it when" offered={ALL_EVENTS} chosen={channel?.events ?? ALL_EVENTS} />
  </>
);

function Actions({ channel }: { channel: Channel }) {
  const named = { org: useOrg().org, channelId: channel.id };
  const test = useMutation(api.channels.test.mutationOptions());
  return (
    <>
      <Problem error={test.error} />
      <Button look="quiet" busy={test.isPending} onClick={() => test.mutate(named)}>
        Send a test
      </Button>
      <Edit
        label="Edit"
        buttonLook="quiet"
        title={`Edit ${channel.name}`}
        current={pick(channel, ["name", "events", "host"])}
        save={(field, edit) => {
          const { seen, ...changed } = edit.changes(valuesOf(field));
          const url = field("url") || undefined;
          return client.channels.update({
            ...named,
            ...changed,
            url,
            seen: url ? { ...seen, host: edit.seen.host } : seen,
          });
        }}
      >
        {(opened) => <Fields channel={opened} hint={`Leave this empty to keep the current URL at ${channel.host}.`} />}
      </Edit>
      <Ask
        label="Remove"
        buttonLook="quiet"
        title={`Remove ${channel.name}?`}
        submit="Remove"
        look="danger"
        run={() => client.channels.remove(named)}
      >
        <p>The channel will get no more messages. Messages that have not been delivered yet are dropped.</p>
      </Ask>
    </>
  );
}

export function Channels() {
  const { org } = useOrg();
  const [kind, setKind] = useState<Channel["kind"]>("slack");
  const [added, setAdded] = useState<Outputs["channels"]["create"]>();
  const query = useInfiniteQuery(api.channels.list.infiniteOptions({ ...pages({ org }), ...LIVE }));
  const add = (
    <Ask
      label="Add channel"
      buttonLook="primary"
      title="Add a channel"
      submit="Add"
      run={async (field) =>
        setAdded(await client.channels.create({ org, kind, url: field("url"), ...valuesOf(field) }))
      }
    >
      <Radios label="Kind" options={KINDS} value={kind} onChange={setKind} />
      <Fields hint={URL_HINTS[kind]} />
    </Ask>
  );

  return (
    <>
      <SectionHeader
        title="Channels"
        about="Channels are shared by the whole organization. A message names operations and links to Countersign. It never contains a request or a response."
        actions={add}
      />
      {added?.secret && (
        <Section
          title={`The signing secret of ${added.name}`}
          about="You will not be able to see this secret again. Give it to the receiver's Standard Webhooks library."
        >
          <Copyable label="The signing secret" text={added.secret} />
        </Section>
      )}
      <List
        query={query}
        empty={
          <Empty title="No channels yet">
            Add a Slack channel to tell approvers about waiting writes, or a webhook so that an agent does not have to
            poll.
          </Empty>
        }
      >
        {(channels) => (
          <Table
            rows={channels}
            keyOf={({ id }) => id}
            columns={{
              name: ({ name }) => <span className="font-medium wrap-anywhere">{name}</span>,
              goes_to: (channel) => (
                <>
                  {inWords(channel.kind)} <code className="text-muted wrap-anywhere">{channel.host}</code>
                </>
              ),
              events: ({ events }) => {
                const count = new Set(events).size;
                return count === ALL_EVENTS.length ? "All" : `${count} of ${ALL_EVENTS.length}`;
              },
              last_delivery: ({ lastDelivery }) => <LastDelivery of={lastDelivery} />,
            }}
            actions={(channel) => <Actions channel={channel} />}
          />
        )}
      </List>
    </>
  );
}
