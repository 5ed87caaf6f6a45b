// Treats a double click or a double tap as one press. The second click must not press the same button again, or a
// button that has appeared in the same place, such as a dialog's "Confirm".

/** Systems count two clicks as a double click if they come within about this time. */
const DOUBLE_PRESS_MS = 500;
const COVER_PX = 48;

/** Matches the buttons that act. A quiet button only changes what is displayed, unless it has a busy state. */
const ACTING_BUTTON = "button.button:not(.button-quiet), button[aria-busy]";

/** Briefly covers the pressed spot with an invisible square, which absorbs the second click. */
function coverForAMoment({ clientX, clientY }: MouseEvent): void {
  const cover = document.createElement("div");
  Object.assign(cover.style, {
    position: "fixed",
    zIndex: "100",
    left: `${clientX - COVER_PX / 2}px`,
    top: `${clientY - COVER_PX / 2}px`,
    width: `${COVER_PX}px`,
    height: `${COVER_PX}px`,
    touchAction: "none",
  });
  // Without this the press would move the focus. It also keeps a phone from giving the tap to a button nearby.
  cover.addEventListener("mousedown", (event) => event.preventDefault());

  // Nothing outside an open dialog can be pressed, so the cover follows dialogs as they open and close.
  function stayOnTop() {
    const top = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.body;
    if (cover.parentNode !== top) top.append(cover);
  }
  const dialogs = new MutationObserver(stayOnTop);
  dialogs.observe(document.body, { subtree: true, childList: true, attributeFilter: ["open"] });
  stayOnTop();
  setTimeout(() => {
    dialogs.disconnect();
    cover.remove();
  }, DOUBLE_PRESS_MS);
}

export function ignoreDoublePresses(): void {
  let last: { button: Element; at: number } | undefined;
  // After the person types, another Enter is a new request and not a double press.
  document.addEventListener("input", () => (last = undefined), { capture: true });
  document.addEventListener(
    "click",
    (event) => {
      const button = event.target instanceof Element && event.target.closest(ACTING_BUTTON);
      if (!button) return;
      // The cover cannot stop a second Enter. `detail` counts the clicks in a row, and is 0 for a key.
      if (event.detail !== 1 && last?.button === button && event.timeStamp - last.at < DOUBLE_PRESS_MS) {
        event.preventDefault();
        return event.stopPropagation();
      }
      last = { button, at: event.timeStamp };
      const isByPointer = event.detail > 0;
      if (isByPointer) coverForAMoment(event);
    },
    { capture: true },
  );
}
