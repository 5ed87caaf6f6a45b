import type { ComponentProps } from "react";
import { TextArea } from "../../ui/fields.tsx";

/** A text area for one SQL statement. Ctrl+Enter submits the form. */
export const SqlField = (props: Omit<ComponentProps<typeof TextArea>, "label">) => (
  <TextArea
    label="Statement"
    name="sql"
    required
    className="max-h-96 min-h-28 py-2 font-mono sm:min-h-28"
    spellCheck={false}
    autoCapitalize="off"
    autoCorrect="off"
    placeholder="SELECT days FROM terms WHERE supplier = :supplier"
    onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
      if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
    }}
    {...props}
  />
);
