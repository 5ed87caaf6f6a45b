import type { FormEvent } from "react";

/** The props with which a control keeps its form from being sent while its text has a problem. */
export const refusing = (problem: string | undefined) => ({
  "aria-invalid": problem ? true : undefined,
  ref: (control: HTMLInputElement | HTMLTextAreaElement | null) => control?.setCustomValidity(problem ?? ""),
  onInvalid: unfold,
});

/** The browser cannot point at a field that is folded away, and the form would seem to do nothing. */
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
