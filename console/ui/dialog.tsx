import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { createContext, type ReactNode, use, useEffect, useId, useState } from "react";
import { Button, type ButtonLook } from "./button.tsx";
import { Form, type FormValues } from "./fields.tsx";

const open = (dialog: HTMLDialogElement | null) => {
  if (dialog && !dialog.open) dialog.showModal();
};

/**
 * Tells the dialog that its request is in progress. The dialog then refuses to close, because closing would not stop
 * the request and would hide its result.
 */
const SetWorking = createContext((_isWorking: boolean) => {});

/**
 * A modal dialog that is open for as long as it is rendered. The native element traps the focus and closes on Escape.
 */
export function Dialog({
  title,
  onClose,
  side = false,
  children,
}: {
  title: ReactNode;
  onClose: () => void;
  side?: boolean;
  children: ReactNode;
}) {
  const id = useId();
  const [isWorking, setWorking] = useState(false);
  const place = side ? "ml-auto h-dvh max-h-none w-2xl max-w-full border-l" : "m-auto w-xl rounded-lg border";
  return (
    <dialog
      ref={open}
      aria-labelledby={id}
      closedby={isWorking ? "none" : undefined}
      onCancel={(event) => isWorking && event.preventDefault()}
      onClose={(event) => event.target === event.currentTarget && onClose()}
      className={`border-line bg-surface text-left whitespace-normal text-ink shadow-xl backdrop:bg-[#0007] ${place}`}
    >
      <div className="space-y-4 p-4 sm:p-6">
        <div className="flex items-start justify-between gap-3">
          <h2 id={id} className="min-w-0 text-lg font-semibold wrap-anywhere">
            {title}
          </h2>
          <Button
            look="quiet"
            aria-label="Close"
            disabled={isWorking}
            onClick={(event) => event.currentTarget.closest("dialog")?.close()}
          >
            <X size={16} aria-hidden />
          </Button>
        </div>
        <SetWorking value={setWorking}>{children}</SetWorking>
      </div>
    </dialog>
  );
}

/**
 * A button that opens a dialog. Where the page can refresh under an open dialog, set `isOffered` and keep this rendered.
 * The dialog then stays, and can say that its request came too late.
 */
export function DialogButton({
  label,
  title = label,
  look,
  isOffered = true,
  startsOpen = false,
  children,
}: {
  label: string;
  title?: string;
  look?: ButtonLook;
  isOffered?: boolean | undefined;
  startsOpen?: boolean | undefined;
  children: (close: () => void) => ReactNode;
}) {
  const [opener, setOpener] = useState(startsOpen ? document.body : undefined);
  const close = () => {
    setOpener(undefined);
    requestAnimationFrame(() => opener?.focus());
  };
  return (
    <>
      {isOffered && (
        <Button look={look} onClick={(event) => setOpener(event.currentTarget)}>
          {label}
        </Button>
      )}
      {opener && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

interface AskProps {
  submit: string;
  /** The label of the button that closes the dialog, where "Cancel" would mislead. */
  dismiss?: string;
  look?: ButtonLook;
  disabled?: boolean;
  summary?: ReactNode;
  run: (field: FormValues) => Promise<unknown>;
  children: ReactNode;
}

/** A form inside a dialog. It runs one request and closes on success, or stays open and shows the error. */
export function AskForm({ run, close, dismiss = "Cancel", children, ...rest }: AskProps & { close: () => void }) {
  const mutation = useMutation({ mutationFn: run });
  const setWorking = use(SetWorking);
  useEffect(() => {
    setWorking(mutation.isPending);
    return () => setWorking(false);
  }, [setWorking, mutation.isPending]);
  return (
    <Form
      onSubmit={(field) => mutation.mutateAsync(field).then(close, () => {})}
      state={mutation}
      beside={!mutation.isPending && <Button onClick={close}>{dismiss}</Button>}
      {...rest}
    >
      {children}
    </Form>
  );
}

/** A button that asks for confirmation in a dialog, and then runs the request. */
export const Ask = ({
  label,
  title,
  buttonLook,
  isOffered,
  ...form
}: AskProps & { label: string; title: string; buttonLook?: ButtonLook; isOffered?: boolean }) => (
  <DialogButton label={label} title={title} look={buttonLook} isOffered={isOffered}>
    {(close) => <AskForm {...form} close={close} />}
  </DialogButton>
);
