import type { FormEvent } from "react";

/** Returns the props that make a control block its form's submission while `problem` is set. */
export const validityProps = (problem: string | undefined) => ({
  "aria-invalid": problem ? true : undefined,
  ref: (control: HTMLInputElement | HTMLTextAreaElement | null) => control?.setCustomValidity(problem ?? ""),
  onInvalid: unfold,
});

/**
 * Opens every collapsed section around an invalid field. The browser cannot focus a hidden field, so submitting would
 * seem to do nothing.
 */
function unfold({ currentTarget }: FormEvent) {
  for (let fold = currentTarget.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null)
    fold.open = true;
}

export const FieldProblem = ({ id, problem }: { id: string; problem: string | undefined }) =>
  problem && (
    <p id={id} role="alert" className="text-xs text-bad">
      {problem}
    </p>
  );
