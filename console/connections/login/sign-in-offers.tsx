import { useMutation } from "@tanstack/react-query";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { pick } from "../../ui/edit.tsx";
import { Notice, Problem } from "../../ui/notice.tsx";
import { type LoginProps, useSave } from "./edits.tsx";

type Offer = LoginProps["login"]["signInOffers"][number];

function OfferNotice({ name, value, edit, ...props }: LoginProps & Offer & { edit: NonNullable<Offer["edit"]> }) {
  const save = useSave(props);
  const use = useMutation({
    mutationFn: () => save(edit, pick(props.login, ["address", "fixedParameters", "loginVersion"])),
  });
  const isAddress = "address" in edit;
  const placeholders = isAddress
    ? []
    : edit.fixedParameters
        .filter((fixed) => fixed.in === "path" && fixed.value === value)
        .map((fixed) => `{${fixed.name}}`);
  const replaced = props.login.fixedParameters.find(
    (fixed) => fixed.in === "path" && fixed.value !== value && placeholders.includes(`{${fixed.name}}`),
  );
  return (
    <>
      <Notice
        tone={replaced && "warn"}
        action={
          <Button look={isAddress ? "primary" : "plain"} busy={use.isPending} onClick={() => use.mutate()}>
            {isAddress ? "Use as the address" : `Use ${name}`}
          </Button>
        }
      >
        <p>
          The sign-in gave <code>{name}</code>: <code>{value}</code>
        </p>
        {replaced && (
          <p className="mt-1">
            That is another account. Calls still name <code>{replaced.value}</code>.
          </p>
        )}
        <p className="mt-1">
          {isAddress ? (
            <>
              Calls would go to <code>{edit.address}</code>.
            </>
          ) : (
            <>
              It would fill <code>{placeholders.join(", ")}</code> in every path, as a fixed parameter.
            </>
          )}{" "}
          Using it keeps the sign-in, and cancels this environment's waiting writes.
        </p>
      </Notice>
      <Problem error={use.error} />
    </>
  );
}

/** Offers an Admin each address or id from the sign-in that the connection does not use yet. */
export function SignInOffers(props: LoginProps) {
  if (!useOrg().may("configure")) return null;
  return props.login.signInOffers.map(
    ({ edit, ...offer }) => edit && <OfferNotice key={offer.name} {...props} {...offer} edit={edit} />,
  );
}
