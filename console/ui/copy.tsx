import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import { Button } from "./button.tsx";

export function Copyable({ text, label }: { text: string; label: string }) {
  const copy = useMutation({ mutationFn: (copied: string) => navigator.clipboard.writeText(copied) });
  const copied = copy.isSuccess && copy.variables === text;
  return (
    <figure aria-label={label} className="flex items-start gap-2 rounded-md bg-sunken p-2 pl-3">
      <pre className="min-w-0 flex-1 self-center whitespace-pre-wrap select-all">{text}</pre>
      <Button onClick={() => copy.mutate(text)}>
        {copied ? <Check size={14} aria-hidden /> : <Copy size={14} aria-hidden />}
        {copy.isError ? "Select it to copy" : copied ? "Copied" : "Copy"}
      </Button>
    </figure>
  );
}
