import type { ReactNode } from "react";
import { asObject } from "../json.ts";
import { TextField } from "../ui/fields.tsx";
import { readAsBase64 } from "./base64.ts";

interface FileFieldProps {
  label: ReactNode;
  hint: string;
  required: boolean;
  value: unknown;
  onChange: (value: unknown) => void;
}

/** A field that reads a file as base64. The form cannot be submitted until the file has been read. */
export function FileField({ value, onChange, required, hint, ...rest }: FileFieldProps) {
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
  const { filename } = asObject(value);
  return (
    <TextField
      {...rest}
      type="file"
      className="control file:mr-3 file:font-medium"
      hint={filename ? `${filename} will be sent.` : hint}
      required={required && value === undefined}
      onChange={({ target }) => read(target)}
    />
  );
}
