// The types and globals that signatures refer to. Each is declared only in an answer that needs it.
import { FILE, NOT_YET_SEEN, OMITTED, WRITE } from "./types/type.ts";

const WRITES = `type ${WRITE} = { writeId: string; status: "pending" | string; approvalUrl: string }; // nothing is sent until a person approves
declare const writes: {
  ref(write: Write, path: string): any; // a string or number of its output, as a whole value in a later write; not for money or a built-in
  outcome(write: Write): Promise<any>; // its output: the run waits until it is sent, or throws write_not_sent
  get(writeId: string): Promise<Write & { output?: any; headers?: Record<string, string> }>; // does not wait; output only if sent
};`;

const FILES = `type ${FILE} = { url: string; name: string | null; contentType: string; size: number }; // pass it on unchanged; an input also takes { base64, filename, contentType }
declare const files: {
  text(file: ${FILE}): Promise<string>; // also of a PDF, Word or Excel file
  base64(file: ${FILE}): Promise<string>;
  create(file: { name: string; contentType: string } & ({ text: string } | { base64: string })): Promise<${FILE}>;
};`;

const LEGEND = `// "${NOT_YET_SEEN}": the description says so, but no real answer has shown it yet.`;
const OMISSION = `type ${OMITTED} = unknown; // left out for length.`;
const NO_COMMENTS = "// The fields' comments are left out for length.";

interface Needs {
  /** The names that the signatures use. */
  words: Set<string>;
  lacksComments: boolean;
  /** How the reader asks for one operation's signature, such as "call guide with explain". */
  howToAsk: string;
}

export function declarationsFor({ words, lacksComments, howToAsk }: Needs): string[] {
  const forMore = `For more, ${howToAsk} set to an operation's name`;
  const omission = `${OMISSION} ${forMore}, alone or with a path: NAME.input.body.lines, NAME.output, or NAME.input.body@30 to skip 30 fields`;
  return [
    words.has(WRITE) && WRITES,
    words.has(FILE) && FILES,
    words.has(NOT_YET_SEEN) && LEGEND,
    words.has(OMITTED) && omission,
    lacksComments && (words.has(OMITTED) ? NO_COMMENTS : `${NO_COMMENTS} ${forMore}`),
  ].filter((text) => text !== false);
}

/** Whether something was left out of these signatures. Text from outside systems never begins a line. */
export const isShortened = (signatures: string): boolean =>
  [OMISSION, NO_COMMENTS].some((start) => signatures.includes(`\n${start}`));
