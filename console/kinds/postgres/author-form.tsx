import { useState } from "react";
import { AuthoredForm } from "../../operations/authored.tsx";
import { Radios } from "../../ui/fields.tsx";
import type { AuthorFormProps } from "../screens.ts";
import { SqlField } from "./sql-field.tsx";

const EFFECTS = {
  found: "Work it out from the statement",
  read: "It only reads, and is refused if it tries more",
  high: "It changes something",
};

export function AuthorForm({ sql, ...props }: AuthorFormProps & { sql?: string }) {
  const { existing } = props;
  const [effect, setEffect] = useState<keyof typeof EFFECTS>(existing && existing.class !== "read" ? "high" : "found");
  return (
    <AuthoredForm
      {...props}
      example={{ name: "getTerms", summary: "Get a supplier's payment terms" }}
      definition={(field) => ({ sql: field("sql"), class: effect === "found" ? undefined : effect })}
    >
      <SqlField
        defaultValue={existing?.route ?? sql}
        hint="One statement. Each :name becomes a typed input. Saving does not run it."
      />
      <Radios label="What it does" options={EFFECTS} value={effect} onChange={setEffect} />
    </AuthoredForm>
  );
}
