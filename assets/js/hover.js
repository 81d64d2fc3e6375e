// Which token is hovered, shared between views without asking the server.

/** @typedef {{stack: string, position: number} | null} Hovered */
/** @typedef {{stack: string, weightOf: (position: number) => number} | null} Glow */

/** @template Value */
class Channel extends EventTarget {
  /** @type {Value | null} */
  latest = null;

  /** @param {Value} value */
  tell(value) {
    this.latest = value;
    this.dispatchEvent(new Event("change"));
  }

  /** @type {(listener: (value: Value | null) => void, signal: AbortSignal) => void} */
  listen(listener, signal) {
    this.addEventListener("change", () => listener(this.latest), { signal });
  }

  /**
   * Listen, starting with what was last told.
   * @param {(value: Value | null) => void} listener
   * @param {AbortSignal} signal
   */
  follow(listener, signal) {
    listener(this.latest);
    this.listen(listener, signal);
  }
}

/** @type {Channel<Hovered>} The token under the pointer, wherever it is drawn. */
export const hovered = new Channel();

/** @type {Channel<Glow>} How strongly that token reads each of the others. */
export const glow = new Channel();

/**
 * Attributes that make an element stand for a token.
 * @param {string} stack
 * @param {number} position
 */
export function hoverable(stack, position) {
  const [enter, leave] = [() => hovered.tell({ stack, position }), () => hovered.tell(null)];
  return { onpointerenter: enter, onfocus: enter, onpointerleave: leave, onblur: leave };
}

/**
 * A way to make the sentence glow that goes out when its picture is removed.
 * @param {AbortSignal} signal
 */
export function lamp(signal) {
  /** @type {Glow} */
  let own = null;
  // Not at once: a picture that is only drawn again would have every token styled twice.
  const putOut = () => own === glow.latest && glow.tell(null);
  signal.addEventListener("abort", () => queueMicrotask(putOut));
  return (/** @type {Glow} */ light) => {
    own = light;
    glow.tell(light);
  };
}

/** @type {Channel<string | null>} The cell in the explanation panel, for pictures to mark. */
export const explained = new Channel();
