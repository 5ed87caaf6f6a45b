import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Operation } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { ChangedValue, isSame } from "../ui/edit.tsx";
import { Radios, SelectField } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";

const CLASSES = {
  read: "Read: changes nothing, and runs at once",
  low: "Write of low consequence",
  medium: "Write of medium consequence",
  high: "Write of high consequence",
};

interface Picked {
  seen: Pick<Operation, "class" | "money">;
  class: Operation["class"];
  money: "yes" | "no" | undefined;
}

/**
 * Returns the fields for an operation's class and money mark, and the current choice. The money question has no default
 * until a person has answered it. With `onlyHinted`, the person must confirm that a read changes nothing.
 */
export function useClassFields(operation: Operation, onlyHinted: boolean) {
  const answered = operation.money || operation.proof !== null;
  const stored = { class: operation.class, money: operation.money };
  // The fields show the stored values until the person chooses. From then on, `seen` records the values that the choice
  // replaces.
  const [picked, setPicked] = useState<Picked>();
  const shown: Picked = picked ?? {
    seen: stored,
    class: stored.class,
    money: answered ? (stored.money ? "yes" : "no") : undefined,
  };
  const { class: chosen, money } = shown;
  const writes = chosen !== "read";
  const isMoney = writes && money === "yes";
  const choice = { class: isMoney ? "high" : chosen, money: isMoney };
  // A failed proof still saves the choice, and that must not be reported as somebody else's change.
  const seen = isSame(choice, stored) ? stored : shown.seen;
  const pick = (change: Partial<Picked>) => setPicked({ ...shown, seen, ...change });

  const { policy } = useQuery(api.policy.get.queryOptions({ input: { org: useOrg().org } })).data ?? {};
  const isCovered = writes && !isMoney && !operation.alwaysAsk && policy?.classes.includes(chosen);

  const fields = (
    <>
      {writes && (
        <Radios
          label="Does it move money or change the books?"
          options={{ yes: "Yes: it is money, and of high consequence", no: "No" }}
          value={money}
          onChange={(next) => pick({ money: next })}
        />
      )}
      {!isMoney && (
        <SelectField label="Class" options={CLASSES} value={chosen} onChange={(next) => pick({ class: next })} />
      )}
      {isCovered && (
        <Notice tone="warn">
          The policy {policy?.name} lets writes of this class{policy?.holders && ` by ${policy.holders.join(", ")}`} run
          without a person's approval, unless this connection's approval rules make them wait.
        </Notice>
      )}
      {!writes && onlyHinted && !operation.proof && (
        <label className="flex items-start gap-2">
          <input type="checkbox" required className="mt-0.5 size-4 shrink-0" />I know that this tool changes nothing.
          The server's read-only label does not guarantee that.
        </label>
      )}
      {!writes && operation.class !== "read" && (
        <Notice tone="warn">
          A read is always sent without approval. Choose this only if the operation changes nothing.
        </Notice>
      )}
      <ChangedValue seen={seen} current={stored} onKeep={() => pick({ seen: stored })} />
    </>
  );
  return { writes, choice: { ...choice, seen, version: operation.version }, fields };
}
