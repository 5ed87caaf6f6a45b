import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { Exact } from "../../ui/values.tsx";
import { Warnings } from "./warnings.tsx";

export function DocumentPanel({ close, ...which }: { connection: string; documentId: string; close: () => void }) {
  const { org } = useOrg();
  const [part, setPart] = useState(1);
  const query = useQuery(
    api.documents.get.queryOptions({ input: { org, ...which, part }, placeholderData: (previous) => previous }),
  );
  return (
    <Dialog side title={<Exact text={query.data?.name ?? "Document"} />} onClose={close}>
      <Loaded query={query}>
        {({ text, parts, warnings }) => (
          <>
            <Warnings of={warnings} />
            <div className="flex flex-wrap items-center justify-between gap-2">
              <p className="text-muted">
                This is the text that agents receive{parts > 1 && `, part ${part} of ${parts}`}.
              </p>
              {parts > 1 && (
                <div className="flex gap-2">
                  <Button disabled={part === 1} onClick={() => setPart(part - 1)}>
                    Previous
                  </Button>
                  <Button disabled={part === parts} onClick={() => setPart(part + 1)}>
                    Next
                  </Button>
                </div>
              )}
            </div>
            <div dir="auto" className="rounded-md bg-sunken p-3">
              <Exact text={text} />
            </div>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
