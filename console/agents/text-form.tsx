import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ChangedValue } from "../ui/edit.tsx";
import { Form } from "../ui/fields.tsx";
import { Unsaved } from "../ui/unsaved.tsx";

interface TextChange {
  /** The saved text at the moment when the person began to type. */
  seen: string;
  next: string;
}

interface TextFormProps {
  saved: string;
  submit: string;
  save: (change: TextChange) => Promise<unknown>;
  children: (field: { value: string; onChange: (event: { target: { value: string } }) => void }) => ReactNode;
}

/**
 * A form for one long text. It shows the saved text until the person types, and then asks before their edit is lost.
 */
export function TextForm({ saved, submit, save, children }: TextFormProps) {
  const [typed, setTyped] = useState<TextChange>();
  const saving = useMutation({ mutationFn: save });
  const { seen, next } = typed ?? { seen: saved, next: saved };
  const unsaved = next !== saved;
  // Anything that was typed during the save becomes an edit of the text that was just saved.
  const onSuccess = () => setTyped((now) => (!now || now.next === next ? undefined : { seen: next, next: now.next }));
  const send = () => {
    if (unsaved) saving.mutate({ seen, next }, { onSuccess });
  };
  const status = (
    <span role="status" className={unsaved ? "text-warn" : "text-good"}>
      {unsaved ? "Unsaved changes" : saving.isSuccess && "Saved"}
    </span>
  );
  return (
    <div className="card p-4">
      <Form submit={submit} state={saving} beside={status} onSubmit={send}>
        {children({
          value: next,
          onChange: ({ target }) => setTyped({ seen: unsaved ? seen : saved, next: target.value }),
        })}
        {unsaved && !saving.isPending && (
          <ChangedValue seen={seen} current={saved} onKeep={() => setTyped({ seen: saved, next })} />
        )}
      </Form>
      <Unsaved when={unsaved} />
    </div>
  );
}
