import type { ReactNode } from "react";
import mark from "../assets/mark.svg";
import { TextField } from "../ui/fields.tsx";
import { useTitle } from "../ui/layout.tsx";

/** The frame of every screen outside an organization. */
export function EntryCard({ title, about, children }: { title: string; about?: ReactNode; children?: ReactNode }) {
  useTitle(title);
  return (
    <main className="mx-auto max-w-md space-y-6 px-4 py-12 sm:py-24">
      <p className="flex items-center gap-2 text-base font-semibold">
        <img src={mark} alt="" className="size-8" /> Countersign
      </p>
      <div className="card space-y-4 p-6">
        <div className="space-y-1">
          <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
          {about && <p className="text-muted">{about}</p>}
        </div>
        {children}
      </div>
    </main>
  );
}

export const NewPassword = ({ label = "Password" }: { label?: string }) => (
  <TextField
    label={label}
    name="password"
    type="password"
    autoComplete="new-password"
    required
    minLength={8}
    maxLength={128}
    hint="At least 8 characters."
  />
);

export const YourName = () => (
  <TextField label="Your name" name="name" autoComplete="name" autoCapitalize="words" required />
);
