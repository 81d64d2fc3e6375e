// A field whose text is sent when the typing pauses, and when the field is left.

const PAUSE_MS = 500;

/** @type {<Field extends HTMLElement>(field: Field, report: () => void) => Field} */
export function reportingPauses(field, report) {
  let timer = 0;
  const flush = () => {
    clearTimeout(timer);
    if (timer) report();
    timer = 0;
  };
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(flush, PAUSE_MS);
    addEventListener("pagehide", flush, { once: true });
  });
  field.addEventListener("focusout", flush);
  return field;
}
