// A test sends no write, so something stands in for each output that the code asks for.
import type { Outputs } from "../../api.ts";
import { Output } from "../../ui/output.tsx";
import { Disclosure } from "../../ui/values.tsx";
import { ValueEditor } from "../values/value-editor.tsx";

type StandIn = NonNullable<Outputs["functions"]["test"]["results"][number]["standIns"]>[number];
type WriteOutputs = Record<string, unknown> | undefined;

const SOURCES = {
  supplied: "supplied by this test",
  proof: "from the operation's proof",
  shape: "made up from the operation's shape",
};

export const UsedStandIns = ({ list = [] }: { list: StandIn[] | undefined }) =>
  list.map(({ operation, stage, source, output }) => (
    <Disclosure key={stage ?? operation} title={`Stand-in for the output of ${stage ?? operation}: ${SOURCES[source]}`}>
      <Output of={output} />
      {source === "proof" && (
        <p className="text-muted">
          Only the proof's numbers, ids, states and dates are kept. Other text shows as [text].
        </p>
      )}
    </Disclosure>
  ));

interface SuppliedOutputsProps {
  /** The writes that the version is known to make. */
  writes: string[];
  /** The stand-ins of the last run, from which a new output starts. */
  used: StandIn[];
  value: WriteOutputs;
  onChange: (value: WriteOutputs) => void;
}

export function SuppliedOutputs({ writes, used, value = {}, onChange }: SuppliedOutputsProps) {
  function supply(write: string, edited: unknown) {
    const lastUsed = used.find(({ operation }) => operation === write)?.output;
    const output = value[write] === undefined && edited !== undefined ? (lastUsed ?? edited) : edited;
    const supplied = Object.entries({ ...value, [write]: output }).filter(([, each]) => each !== undefined);
    onChange(supplied.length > 0 ? Object.fromEntries(supplied) : undefined);
  }
  return [...new Set([...writes, ...Object.keys(value)])].map((write) => (
    <ValueEditor
      key={write}
      label={`Output of ${write}`}
      absent={`Supply the output of ${write}`}
      value={value[write]}
      onChange={(output) => supply(write, output)}
    />
  ));
}
