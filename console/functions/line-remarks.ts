// A save's errors and warnings, written out under their lines. Each moves with its line, and goes when that is edited.
import { setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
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

export const lineRemarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { effects, changes, startState: { doc } }) {
    const isUntouched = (at: number) => !changes.touchesRange(doc.lineAt(at).from, at);
    return effects.find((effect) => effect.is(replace))?.value ?? shown.update({ filter: isUntouched }).map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function showRemarks(view: EditorView, remarks: Remark[]): void {
  const { doc } = view.state;
  const placed = remarks.flatMap((remark) =>
    remark.line ? [{ remark, line: doc.line(Math.min(remark.line, doc.lines)) }] : [],
  );
  const widgets = placed.map(({ remark, line }) =>
    Decoration.widget({ widget: new RemarkWidget(remark), block: true, side: 1 }).range(line.to),
  );
  const firstError = placed.find(({ remark }) => remark.tone === "bad");
  view.dispatch(
    setDiagnostics(
      view.state,
      placed.map(({ remark: { tone, message }, line: { from, to } }) => ({
        from,
        to,
        message,
        severity: tone === "bad" ? "error" : "warning",
      })),
    ),
    { effects: replace.of(Decoration.set(widgets, true)) },
    firstError ? { effects: EditorView.scrollIntoView(firstError.line.from, { y: "center" }) } : {},
  );
}
