// The code editor, which is loaded on first use. It lives in a shadow root, where CodeMirror uses adopted style sheets.
// In the document itself CodeMirror would add a <style> element, which the Content-Security-Policy forbids.
import { autocompletion, type CompletionContext, closeBrackets } from "@codemirror/autocomplete";
import { indentWithTab } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { minimalSetup } from "codemirror";
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from "react";
import type { Remark } from "../resources/draft.tsx";
import type { SignatureRow } from "../resources/signatures.ts";
import { editorTheme } from "./editor-theme.ts";
import { lineRemarks, showRemarks } from "./line-remarks.ts";

const GLOBAL_METHODS = [
  { name: "writes.ref", summary: "Stands for a field of a write's output, in the input of a later write" },
  { name: "writes.outcome", summary: "Waits until a write is sent, and gives its output" },
  { name: "writes.get", summary: "Gives a write as it is now, without waiting" },
  { name: "results.get", summary: "Gives the whole of an output that was kept because it was large" },
  { name: "files.text", summary: "Reads a file as text, also a PDF, Word or Excel file" },
  { name: "files.base64", summary: "Gives a file's bytes as Base64" },
  { name: "files.create", summary: "Makes a file from { name, contentType, text or base64 }" },
];

export interface EditorHandle {
  insert(text: string): void;
}

interface CodeEditorProps {
  ref: Ref<EditorHandle>;
  /** The initial text. Later changes to this prop are ignored. */
  source: string;
  readOnly: boolean;
  signatures: SignatureRow[];
  remarks: Remark[];
  onChange: (source: string) => void;
  onSave: () => void;
}

export default function CodeEditor({ ref, remarks, ...props }: CodeEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const latest = useEffectEvent(() => props);

  useEffect(() => {
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: "open" });
    function autocomplete(context: CompletionContext) {
      const word = context.matchBefore(/[\w$][\w$.]*/);
      // Completion starts only after a dot. Until then, a namespace could be an ordinary word at the end of a line.
      if (!word?.text.includes(".") && !context.explicit) return null;
      const options = [...latest().signatures, ...GLOBAL_METHODS].map(({ name, summary }) => ({
        label: name,
        info: summary,
        type: "function",
      }));
      // Options are filtered by namespace. Otherwise other words would fuzzy-match these long names, and Enter would
      // pick one.
      const [typed = ""] = word?.text.split(".") ?? [];
      return {
        from: word?.from ?? context.pos,
        options: options.filter(({ label }) => context.explicit || label.startsWith(`${typed}.`)),
      };
    }
    function save() {
      latest().onSave();
      return true;
    }
    const { readOnly } = latest();
    // The editor counts a line break as one character, however it is written.
    const source = latest().source.replace(/\r\n?/g, "\n");
    const editor = new EditorView({
      root,
      parent: root,
      doc: source,
      selection: { anchor: Math.max(0, source.lastIndexOf("\n}")) },
      extensions: [
        minimalSetup,
        [lineNumbers(), bracketMatching(), closeBrackets(), indentOnInput()],
        // A click on a completion would edit even a read-only text.
        readOnly ? [] : autocompletion(),
        javascript({ typescript: true }),
        keymap.of([indentWithTab, { key: "Mod-s", run: save }]),
        editorTheme,
        lineRemarks,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Source" }),
        EditorState.readOnly.of(readOnly),
        EditorState.languageData.of(() => [{ autocomplete }]),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && latest().onChange(state.doc.toString())),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useEffect(() => view.current && showRemarks(view.current, remarks), [remarks]);

  useImperativeHandle(ref, () => ({
    insert(text) {
      view.current?.dispatch(view.current.state.replaceSelection(text), { scrollIntoView: true });
      view.current?.focus();
    },
  }));

  return <div ref={host} className="isolate rounded-md border border-edge bg-surface" />;
}
