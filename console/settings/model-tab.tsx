import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, type Outputs } from "../api.ts";
import { useModel } from "../models/with-model.tsx";
import { duration } from "../runs/wording.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Ask, AskForm, DialogButton } from "../ui/dialog.tsx";
import { useEdit } from "../ui/edit.tsx";
import { SelectField, TextField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Fact, Facts } from "../ui/values.tsx";

type Setting = Outputs["model"]["set"];

const PROVIDERS = { anthropic: "Anthropic", openai: "OpenAI", openai_compatible: "OpenAI-compatible (Ollama, vLLM)" };
const ADDRESSES = {
  anthropic: "https://api.anthropic.com/v1",
  openai: "https://api.openai.com/v1",
  openai_compatible: "",
};
const ADDRESS_HINTS = {
  anthropic: undefined,
  openai: "OpenAI's own address, or that of a gateway with the Responses API.",
  openai_compatible: "For Ollama on the server's machine: http://127.0.0.1:11434/v1",
};

function ModelForm({ current, close }: { current: Setting | null; close: () => void }) {
  const { org } = useOrg();
  const edit = useEdit({ setting: current });
  const [provider, setProvider] = useState(current?.provider ?? "anthropic");
  const [address, setAddress] = useState(current?.address ?? ADDRESSES.anthropic);
  const keeps = current?.hasKey && URL.parse(address)?.origin === new URL(current.address).origin;
  const moved = current?.hasKey
    ? "A key is sent only to the server that it was entered for. Enter it again for the new address. "
    : "";
  return (
    <AskForm
      submit="Save"
      close={close}
      run={(field) =>
        client.model.set({
          org,
          provider,
          address,
          model: field("model"),
          key: field("key") || (keeps ? undefined : null),
          seen: edit.seen,
        })
      }
    >
      <SelectField
        label="Provider"
        options={PROVIDERS}
        value={provider}
        onChange={(next) => {
          if (address === ADDRESSES[provider]) setAddress(ADDRESSES[next]);
          setProvider(next);
        }}
      />
      <TextField
        label="Address"
        type="url"
        required
        value={address}
        onChange={({ target }) => setAddress(target.value)}
        hint={ADDRESS_HINTS[provider]}
      />
      <TextField
        label="Model"
        name="model"
        required
        defaultValue={edit.opened.setting?.model}
        hint="The model's id at the provider. The model must be able to use tools."
      />
      <TextField
        label="Key"
        name="key"
        type="password"
        autoComplete="new-password"
        required={!keeps && address !== "" && address === ADDRESSES[provider]}
        hint={
          keeps
            ? "Leave this empty to keep the stored key."
            : `${moved}Stored encrypted, and never shown again. Your own server may not need a key.`
        }
      />
      {edit.notice}
    </AskForm>
  );
}

function Current({ setting: { provider, address, model, hasKey } }: { setting: Setting }) {
  const { org } = useOrg();
  const test = useMutation(api.model.test.mutationOptions());
  return (
    <>
      <Facts>
        <Fact name="Provider">{PROVIDERS[provider]}</Fact>
        <Fact name="Address">
          <code>{address}</code>
        </Fact>
        <Fact name="Model">
          <code>{model}</code>
        </Fact>
        <Fact name="Key">{hasKey ? "Stored, and never shown" : "None"}</Fact>
      </Facts>
      <Problem error={test.error} />
      {test.data && (
        <Notice tone={test.data.usesTools ? "good" : "warn"}>
          The model answered in {duration(test.data.durationMs)}
          {test.data.usesTools
            ? ", and it can use tools."
            : ", but did not use the tool that it was given. Choose a model that can."}
        </Notice>
      )}
      <div className="flex flex-wrap gap-2">
        <Button look="primary" busy={test.isPending} onClick={() => test.mutate({ org })}>
          Test
        </Button>
        <Ask
          label="Remove"
          buttonLook="danger"
          title="Remove the model?"
          submit="Remove"
          look="danger"
          run={() => client.model.remove({ org })}
        >
          <p>
            The model's key will be erased. The Builder and hosted agents will stop working. Nothing else is affected.
          </p>
        </Ask>
      </div>
    </>
  );
}

export const ModelTab = () => (
  <Loaded query={useModel()}>
    {({ setting }) => (
      <Section
        title={setting ? "The organization's model" : "No model yet"}
        about="The Builder and hosted agents use this model. The model's provider receives the data that they read from your systems, but never a credential."
        actions={
          <DialogButton
            label={setting ? "Change" : "Add a model"}
            title="The organization's model"
            look={setting ? "plain" : "primary"}
          >
            {(close) => <ModelForm current={setting} close={close} />}
          </DialogButton>
        }
      >
        {setting && <Current key={JSON.stringify(setting)} setting={setting} />}
      </Section>
    )}
  </Loaded>
);
