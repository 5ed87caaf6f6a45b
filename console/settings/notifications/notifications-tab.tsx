import { useMutation, useQuery } from "@tanstack/react-query";
import { api, LIVE, type Outputs } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { useEdit } from "../../ui/edit.tsx";
import { Form } from "../../ui/fields.tsx";
import { Section } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { Problem } from "../../ui/notice.tsx";
import { Channels } from "./channels.tsx";
import { chosenEvents, EventChoice, LastDelivery } from "./parts.tsx";

function MyMail({ mailbox: { available, offered, events, lastDelivery } }: { mailbox: Outputs["myMail"]["get"] }) {
  const { org, me } = useOrg();
  const edit = useEdit({ events });
  const choose = useMutation(
    api.myMail.choose.mutationOptions({ onSuccess: (saved) => edit.saved({ events: saved.events }) }),
  );
  const test = useMutation(api.myMail.test.mutationOptions());
  if (!available) {
    const about = (
      <>
        This server sends no mail. To turn mail on, the person who runs the server can start it with{" "}
        <code>--smtp-url</code>.
      </>
    );
    return <Section title="Your mail" about={about} />;
  }
  return (
    <Section
      title="Your mail"
      about={`Countersign emails ${me.email} about events that you can act on in ${org}. Events that happen close together are combined in one email.`}
      actions={
        <Button busy={test.isPending} onClick={() => test.mutate({ org })}>
          Send me a test
        </Button>
      }
    >
      <Problem error={test.error} />
      <div className="grid gap-4 md:grid-cols-[2fr_1fr]">
        <div onChange={choose.reset}>
          <Form
            submit="Save"
            look="plain"
            state={choose}
            onSubmit={(field) => choose.mutate({ org, events: chosenEvents(field), seen: edit.seen })}
            beside={<span role="status">{choose.isSuccess && "Saved."}</span>}
          >
            <EventChoice label="Mail me when" offered={offered} chosen={edit.opened.events} />
            {!choose.isPending && edit.notice}
          </Form>
        </div>
        <div className="space-y-2">
          <h3 className="font-medium">Last delivery</h3>
          <LastDelivery of={lastDelivery} />
        </div>
      </div>
    </Section>
  );
}

export function NotificationsTab() {
  const { org, may } = useOrg();
  return (
    <>
      <Loaded query={useQuery(api.myMail.get.queryOptions({ input: { org }, ...LIVE }))}>
        {(mailbox) => <MyMail mailbox={mailbox} />}
      </Loaded>
      {may("configure") && <Channels />}
    </>
  );
}
