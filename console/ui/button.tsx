import { LoaderCircle } from "lucide-react";
import type { ComponentProps } from "react";

const looks = { plain: "", primary: "button-primary", danger: "button-danger", quiet: "button-quiet" };

export type ButtonLook = keyof typeof looks;

export const Spinner = () => <LoaderCircle size={16} className="shrink-0 motion-safe:animate-spin" aria-hidden />;

export function Button({
  look = "plain",
  busy,
  disabled,
  className = "",
  children,
  ...rest
}: ComponentProps<"button"> & { look?: ButtonLook; busy?: boolean }) {
  return (
    <button
      type="button"
      className={`button ${looks[look]} ${className}`}
      disabled={disabled || busy}
      aria-busy={busy}
      {...rest}
    >
      {busy && <Spinner />}
      {children}
    </button>
  );
}
