import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Form } from "../ui/fields.tsx";
import { Unsaved } from "../ui/unsaved.tsx";

interface TextFormProps {
  saved: string;
  submit: string;
  save: (text: string) => Promise<unknown>;
  children: (field: { value: string; onChange: (event: { target: { value: string } }) => void }) => ReactNode;
}

/** One long text. It follows what is saved until someone types, and is then not lost without a question. */
export function TextForm({ saved, submit, save, children }: TextFormProps) {
  const [typed, setTyped] = useState<string>();
  const saving = useMutation({ mutationFn: save });
  const value = typed ?? saved;
  const unsaved = value !== saved;
  const status = (
    <span role="status" className={unsaved ? "text-warn" : "text-good"}>
      {unsaved ? "Unsaved changes" : saving.isSuccess && "Saved"}
    </span>
  );
  return (
    <div className="card p-4">
      <Form submit={submit} state={saving} beside={status} onSubmit={() => saving.mutate(value)}>
        {children({ value, onChange: ({ target }) => setTyped(target.value) })}
      </Form>
      <Unsaved when={unsaved} />
    </div>
  );
}
