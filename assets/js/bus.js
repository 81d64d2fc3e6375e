// The only way from the browser to Python. See transformer/ui/state/session.py for the other end.
//
// One batch of events is in flight at a time. What happens meanwhile waits, and a newer value
// replaces an older one, so fast typing runs the model on the latest text only and loses no key.

import { beforeCutting, parameters, setParameters } from "./address.js";

/** @typedef {import("./types.js").AppEvent} AppEvent */

const PATIENCE_MS = 8000;

class Bus {
  /** @type {AppEvent[]} */
  waiting = [];
  /** @type {(AppEvent & {number: number})[]} */
  inFlight = [];
  /** @type {((batch: object) => void) | null} */
  post = null;
  session = "";
  run = 0;
  count = 0;
  retry = 0;

  /** @param {AppEvent} event */
  send(event) {
    const last = this.waiting.at(-1);
    const names = (/** @type {AppEvent} */ each) => Object.keys(each.set ?? {}).join();
    if (last && !last.action && !event.action && names(last) === names(event)) this.waiting.pop();
    this.waiting.push(event);
    if (!this.inFlight.length) this.flush();
  }

  /**
   * The newest value of a choice that Python has not drawn yet, if there is one.
   * @param {string} name
   */
  pending(name) {
    const events = [...this.inFlight, ...this.waiting];
    return events.findLast((event) => event.set && name in event.set)?.set?.[name];
  }

  /** @param {number} patience It doubles, as sending again restarts a run that is merely slow. */
  flush(patience = PATIENCE_MS) {
    clearTimeout(this.retry);
    if (this.post) {
      const numbered = this.waiting.splice(0).map((event) => ({ ...event, number: ++this.count }));
      this.inFlight.push(...numbered);
      if (this.inFlight.length) {
        this.post({ session: this.session, events: [...this.inFlight], sent: Date.now() });
        // Python applies each number once, so sending again after a lost answer is safe.
        this.retry = setTimeout(() => this.flush(2 * patience), patience);
      }
    }
    const isBusy = this.inFlight.length + this.waiting.length > 0;
    document.documentElement.dataset.state = isBusy ? "busy" : "ready";
  }

  /**
   * Python has finished a run.
   * @param {{session: string, run: number, handled: number, keep_going: boolean, parameters: Record<string, string>}} report
   * @param {(batch: object) => void} post
   */
  heard(report, post) {
    this.post = post;
    if (report.session === this.session && report.run === this.run) return;
    if (this.session && report.session !== this.session) {
      // The server has restarted and forgotten this visitor, so tell it everything again.
      this.waiting.unshift({ set: parameters }, ...this.inFlight.splice(0));
    }
    const whole = !this.session && beforeCutting();
    if (whole) this.waiting.unshift({ set: whole });
    else setParameters(report.parameters);
    Object.assign(this, { session: report.session, run: report.run });
    this.inFlight = this.inFlight.filter((event) => event.number > report.handled);
    if (this.inFlight.length) return;
    if (report.keep_going && !this.waiting.length) this.waiting.push({ action: "go_on" });
    this.flush();
  }
}

export const bus = new Bus();
