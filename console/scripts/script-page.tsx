import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams } from "@tanstack/react-router";
import { useState } from "react";
import { api, client } from "../api.ts";
import { resourcePageLink } from "../resources/areas.tsx";
import { Reloadable } from "../resources/draft.tsx";
import { HoldingsTab } from "../resources/holdings-tab.tsx";
import { ResourcePage } from "../resources/resource-page.tsx";
import { useOrg } from "../shell/org.ts";
import { NAME_FIELD, TextField } from "../ui/fields.tsx";
import { Page } from "../ui/layout.tsx";
import { LoadedPage } from "../ui/loaded.tsx";
import type { Script } from "./scope.ts";
import { ScriptEditor } from "./script-editor.tsx";

export function ScriptPage() {
  const { org, name } = useParams({ from: "/orgs/$org/agents/scripts/$name" });
  return (
    <LoadedPage query={useQuery(api.scripts.get.queryOptions({ input: { org, name }, gcTime: 0 }))}>
      {(stored) => (
        <ResourcePage key={name} area="scripts" resource={stored} tabs={{ stages: "Stages", resources: "Resources" }}>
          {(tab) => (
            <>
              <Reloadable>
                <ScriptEditor
                  stored={stored}
                  hidden={tab !== "stages"}
                  send={(script) => client.scripts.save({ org, name, ...script })}
                />
              </Reloadable>
              {tab === "resources" && (
                <HoldingsTab
                  resource={stored}
                  about="The script holds each resource only during the stage that uses it."
                />
              )}
            </>
          )}
        </ResourcePage>
      )}
    </LoadedPage>
  );
}

export function NewScriptPage() {
  const { org } = useOrg();
  const navigate = useNavigate();
  const [name, setName] = useState("");
  async function create(script: Script & { baseVersion: number }) {
    const saved = await client.scripts.save({ org, name, ...script });
    await navigate({ ...resourcePageLink(org, "scripts", name), replace: true, ignoreBlocker: true });
    return saved;
  }
  return (
    <Page
      title="New script"
      about="Add the stages and save the script. You can then add tests."
      parent={
        <Link to="/orgs/$org/agents" params={{ org }} search={{ tab: "scripts" }}>
          ← Scripts
        </Link>
      }
    >
      <ScriptEditor send={create}>
        <TextField
          label="Name"
          {...NAME_FIELD}
          placeholder="checkInvoice"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
      </ScriptEditor>
    </Page>
  );
}
