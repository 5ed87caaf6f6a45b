import { Link, useNavigate } from "@tanstack/react-router";
import { InstructionsField } from "../agents/instructions-tab.tsx";
import { client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";
import { type FormValues, NAME_FIELD, TextField } from "../ui/fields.tsx";
import { type Area, resourcePageLink } from "./areas.tsx";

const FIRST_SOURCE = "export default async function (input: { id: string }) {\n  \n}\n";

export function NewResource({ area }: { area: Area }) {
  const { org } = useOrg();
  const navigate = useNavigate();
  // A script cannot be saved before it has a stage.
  if (area === "scripts")
    return (
      <Link to="/orgs/$org/agents/scripts/new-script" params={{ org }} className="button button-primary">
        New
      </Link>
    );
  const isAgent = area === "agents";
  const noun = isAgent ? "agent" : "function";
  async function create(field: FormValues) {
    const name = field("name");
    if (isAgent)
      await client.agents.save({ org, name, baseVersion: 0, instructions: field("instructions"), resources: [] });
    else
      await client.functions.save({
        org,
        name,
        baseVersion: 0,
        source: `/** ${field("about").replaceAll("*/", "* /")} */\n${FIRST_SOURCE}`,
      });
    await navigate(resourcePageLink(org, area, name));
  }
  return (
    <Ask label="New" buttonLook="primary" title={`New ${noun}`} submit={`Create ${noun}`} run={create}>
      <TextField
        label="Name"
        name="name"
        {...NAME_FIELD}
        placeholder={isAgent ? "invoiceAgent" : "compareInvoice"}
        hint="Letters and digits, with no spaces. Approvers see this name."
      />
      {isAgent ? (
        <InstructionsField />
      ) : (
        <TextField label="What it does" name="about" hint="Optional. Agents read this to choose a function." />
      )}
    </Ask>
  );
}
