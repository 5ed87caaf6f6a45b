import { type ReactNode, useState } from "react";
import { asObject } from "../json.ts";
import { TextArea, TextField } from "../ui/fields.tsx";
import { readAsBase64 } from "./base64.ts";

interface FileFieldProps {
  name: string;
  label: ReactNode;
  hint: string;
  required: boolean;
  /** The input takes a string too, such as the text of an XML body. */
  takesText: boolean;
  value: unknown;
  onChange: (value: unknown) => void;
}

/**
 * A field that reads a file as base64, or takes the URL of a stored file. The form cannot be submitted until the file has
 * been read.
 */
export function FileField({ name, value, onChange, required, takesText, hint, label }: FileFieldProps) {
  /** Typing replaces the file chooser, so that it does not go on naming a file that will not be sent. */
  const [chooser, setChooser] = useState(0);
  function read(field: HTMLInputElement) {
    const file = field.files?.[0];
    field.setCustomValidity(file ? "The browser has not finished reading this file. Wait, or choose it again." : "");
    if (!file) return onChange(undefined);
    readAsBase64(file).then(
      (base64) => {
        field.setCustomValidity("");
        onChange({ base64, filename: file.name, contentType: file.type || undefined });
      },
      (error: Error) => field.setCustomValidity(error.message),
    );
  }
  const { filename, url } = asObject(value);
  return (
    <div className="space-y-2 contain-inline-size">
      <TextField
        key={chooser}
        label={label}
        type="file"
        className="control file:mr-3 file:font-medium"
        hint={filename ? `${filename} will be sent.` : hint}
        required={required && value === undefined}
        onChange={({ target }) => read(target)}
      />
      <TextArea
        label={
          <span className="font-normal text-muted">
            Or, for <code>{name}</code>, {takesText && "its text or "}the url of a file that a call gave you
          </span>
        }
        rows={1}
        className="resize-none"
        value={typeof value === "string" ? value : String(url ?? "")}
        onChange={({ target }) => {
          if (filename) setChooser(chooser + 1);
          onChange(target.value || undefined);
        }}
      />
    </div>
  );
}
