// Shows a save's errors and warnings under their lines in the editor. Each moves with its line, and disappears when the
// line is edited.
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, StateEffect, StateField, type Text, type Transaction } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type { Remark } from "../resources/draft.tsx";

class RemarkWidget extends WidgetType {
  readonly remark: Remark;
  constructor(remark: Remark) {
    super();
    this.remark = remark;
  }
  toDOM() {
    const { tone, message } = this.remark;
    const textContent = `${tone === "bad" ? "Error" : "Warning"}: ${message}`;
    return Object.assign(document.createElement("div"), { className: `remark remark-${tone}`, textContent });
  }
}

const replace = StateEffect.define<DecorationSet>();

function remarksAfterEdit(shown: DecorationSet, { changes, startState: { doc } }: Transaction): DecorationSet {
  const isUntouched = (at: number) => !changes.touchesRange(doc.lineAt(at).from, at);
  return shown.update({ filter: isUntouched }).map(changes);
}

function toUnderlines(shown: DecorationSet, doc: Text): Diagnostic[] {
  const underlines: Diagnostic[] = [];
  shown.between(0, doc.length, (to, _end, { spec: { widget } }) => {
    if (!(widget instanceof RemarkWidget)) return;
    const { tone, message } = widget.remark;
    underlines.push({ from: doc.lineAt(to).from, to, message, severity: tone === "bad" ? "error" : "warning" });
  });
  return underlines;
}

const shownRemarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (shown, edit) => edit.effects.find((effect) => effect.is(replace))?.value ?? remarksAfterEdit(shown, edit),
  provide: (field) => EditorView.decorations.from(field),
});

export const lineRemarks = [
  shownRemarks,
  EditorState.transactionExtender.of((edit) => {
    const shown = edit.startState.field(shownRemarks);
    if (!edit.docChanged || shown.size === 0) return null;
    return setDiagnostics(edit.startState, toUnderlines(remarksAfterEdit(shown, edit), edit.newDoc));
  }),
];

export function showRemarks(view: EditorView, remarks: Remark[]): void {
  const { doc } = view.state;
  const placed = remarks.flatMap((remark) =>
    remark.line ? [{ remark, line: doc.line(Math.min(remark.line, doc.lines)) }] : [],
  );
  const widgets = placed.map(({ remark, line }) =>
    Decoration.widget({ widget: new RemarkWidget(remark), block: true, side: 1 }).range(line.to),
  );
  const shown = Decoration.set(widgets, true);
  const firstError = placed.find(({ remark }) => remark.tone === "bad");
  view.dispatch(
    setDiagnostics(view.state, toUnderlines(shown, doc)),
    { effects: replace.of(shown) },
    firstError ? { effects: EditorView.scrollIntoView(firstError.line.from, { y: "center" }) } : {},
  );
}
