// A finger cannot hover, so what a mouse gets by pointing it gets by a tap.

let isFinger = false;

/** Whether the last thing done was done on a touch screen. One computer can have both. */
export const isTouching = () => isFinger;

for (const type of ["pointerover", "pointerdown", "keydown"]) {
  const notice = (/** @type {Event} */ event) => {
    isFinger = event instanceof PointerEvent && event.pointerType !== "mouse";
  };
  addEventListener(type, notice, true);
}
