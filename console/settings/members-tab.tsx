import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, type Outputs, pages } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { inWords } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Copyable } from "../ui/copy.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Edit } from "../ui/edit.tsx";
import { type FormValues, Radios, TextField } from "../ui/fields.tsx";
import { Section, SectionHeader } from "../ui/layout.tsx";
import { List } from "../ui/loaded.tsx";
import { Problem } from "../ui/notice.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { keysOf, oneOf, ROLES } from "../ui/words.ts";
import { MemberTokens } from "./member-tokens.tsx";

type Role = keyof typeof ROLES;

const ROLE_OPTIONS = Object.fromEntries(keysOf(ROLES).map((role) => [role, `${inWords(role)}. ${ROLES[role]}.`]));

const roleFrom = (field: FormValues): Role => oneOf(keysOf(ROLES), field("role")) ?? "reader";

function RoleField({ first }: { first: Role }) {
  const [role, setRole] = useState<string>(first);
  return (
    <>
      <input type="hidden" name="role" value={role} />
      <Radios label="Role" options={ROLE_OPTIONS} value={role} onChange={setRole} />
    </>
  );
}

function Invitations() {
  const { org } = useOrg();
  const withdraw = useMutation(api.invitations.withdraw.mutationOptions());
  return (
    <>
      <Problem error={withdraw.error} />
      <List query={useInfiniteQuery(api.invitations.list.infiniteOptions(pages({ org })))} empty={null}>
        {(invitations) => (
          <>
            <SectionHeader title="Open invitations" />
            <Table
              rows={invitations}
              keyOf={({ id }) => id}
              columns={{
                email: ({ email }) => email,
                role: ({ role }) => inWords(role),
                expires: ({ expiresAt }) => <Time at={expiresAt} />,
              }}
              actions={({ id }) => (
                <Button look="quiet" onClick={() => withdraw.mutate({ org, invitationId: id })}>
                  Withdraw
                </Button>
              )}
            />
          </>
        )}
      </List>
    </>
  );
}

export function MembersTab() {
  const { org } = useOrg();
  const [invitation, setInvitation] = useState<Outputs["invitations"]["create"]>();
  const [tokensOf, setTokensOf] = useState<{ userId: string; name: string }>();
  const sendsMail = useQuery(api.myMail.get.queryOptions({ input: { org } })).data?.available;
  const invite = (
    <Ask
      label="Invite"
      buttonLook="primary"
      title="Invite a colleague"
      submit={sendsMail ? "Send the invitation" : "Make the link"}
      run={async (field) =>
        setInvitation(await client.invitations.create({ org, email: field("email"), role: roleFrom(field) }))
      }
    >
      <TextField label="Email" name="email" type="email" required />
      <RoleField first="approver" />
    </Ask>
  );

  return (
    <>
      <SectionHeader
        title="Members"
        about="Each member has one role in this organization. A new role applies from the next request by the member or their assistant."
        actions={invite}
      />
      {invitation && (
        <Section
          title={
            invitation.mailed ? `A mail is on its way to ${invitation.email}` : `Send this link to ${invitation.email}`
          }
          about={
            invitation.mailed
              ? "You can also send this link yourself. You will not see it again, and the invitation can be used only once."
              : "This server sends no mail. You will not see the link again, and it can be used only once."
          }
        >
          <Copyable label="The invitation link" text={invitation.url} />
        </Section>
      )}
      <List query={useInfiniteQuery(api.members.list.infiniteOptions(pages({ org })))} empty={null}>
        {(members) => (
          <Table
            rows={members}
            keyOf={({ userId }) => userId}
            columns={{
              name: ({ name }) => <span className="font-medium wrap-anywhere">{name}</span>,
              email: ({ email }) => <span className="wrap-anywhere">{email}</span>,
              role: ({ role }) => inWords(role),
            }}
            actions={({ userId, name, role }) => (
              <>
                <Button look="quiet" onClick={() => setTokensOf({ userId, name })}>
                  Tokens
                </Button>
                <Edit
                  label="Change role"
                  buttonLook="quiet"
                  title={`${name}'s role`}
                  current={{ role }}
                  save={(field, { seen }) => client.members.update({ org, userId, role: roleFrom(field), seen })}
                >
                  {(opened) => <RoleField first={opened.role} />}
                </Edit>
                <Ask
                  label="Remove"
                  buttonLook="quiet"
                  title={`Remove ${name}?`}
                  submit="Remove"
                  look="danger"
                  run={() => client.members.remove({ org, userId })}
                >
                  <p>
                    Their sessions and tokens permanently lose access to {org}, even if you invite them back. Their
                    runs, waiting writes and invitations are cancelled, and they stop being a named approver.
                  </p>
                  <p>
                    Agent tokens that they made will still work. If they may have kept a copy, revoke those tokens
                    first, under Tokens.
                  </p>
                </Ask>
              </>
            )}
          />
        )}
      </List>
      <Invitations />
      {tokensOf && <MemberTokens member={tokensOf} close={() => setTokensOf(undefined)} />}
    </>
  );
}
