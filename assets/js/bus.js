// The only way from the browser to Python. See transformer/ui/session.py for the other end.
//
// One batch of events is in flight at a time. What happens meanwhile waits, and a newer value
// replaces an older one, so fast typing runs the model on the latest text only and loses no key.

/** @typedef {import("./types.js").AppEvent} AppEvent */

const PATIENCE_MS = 8000;
const ADDRESS_RETRY_MS = 1000;
const LONGEST_ADDRESS_TEXT = 20_000; // encoded; servers refuse addresses much longer

class Bus {
  /** @type {AppEvent[]} */
  waiting = [];
  /** @type {(AppEvent & {number: number})[]} */
  inFlight = [];
  /** @type {((batch: object) => void) | null} */
  post = null;
  /** @type {Record<string, string>} */
  parameters = {};
  session = "";
  run = 0;
  count = 0;
  retry = 0;
  addressTimer = 0;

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
      this.waiting.unshift({ set: this.parameters }, ...this.inFlight.splice(0));
    }
    Object.assign(this, {
      session: report.session,
      run: report.run,
      parameters: report.parameters,
    });
    this.inFlight = this.inFlight.filter((event) => event.number > report.handled);
    // After the paint: a new address is work for the browser, and can wait a frame.
    requestAnimationFrame(() => setTimeout(() => this.showAddress()));
    if (this.inFlight.length) return;
    if (report.keep_going && !this.waiting.length) this.waiting.push({ action: "go_on" });
    this.flush();
  }

  /**
   * The query for a link that keeps the visitor's text, model and selection.
   * @param {string[]} without
   */
  query(without = []) {
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(this.parameters)) {
      let kept = [...value];
      while (new URLSearchParams({ v: kept.join("") }).toString().length > LONGEST_ADDRESS_TEXT) {
        kept = kept.slice(0, kept.length * 0.9);
      }
      if (!without.includes(name)) query.set(name, kept.join(""));
    }
    return `?${query}`;
  }

  // Not st.query_params, which would add a step to the browser's history for every key press.
  showAddress() {
    clearTimeout(this.addressTimer);
    if (this.query() === location.search) return;
    try {
      history.replaceState(history.state, "", this.query());
    } catch {
      // Safari refuses more than 100 changes in a short while.
      this.addressTimer = setTimeout(() => this.showAddress(), ADDRESS_RETRY_MS);
    }
  }
}

// Streamlit adds a history entry for clearing the query, then another for the new page. Only a new
// page deserves one, or Back would have to be pressed twice.
const pushState = history.pushState.bind(history);
let pushTimer = 0;
history.pushState = (state, title, address) => {
  if (new URL(address ?? "", location.href).pathname === location.pathname) return;
  clearTimeout(pushTimer);
  try {
    pushState(state, title, address);
  } catch {
    // After a long drag on a slider Safari refuses this too, and the page must still open.
    pushTimer = setTimeout(() => {
      history.pushState(state, title, address);
      bus.showAddress();
    }, ADDRESS_RETRY_MS);
  }
};

export const bus = new Bus();

/** @param {Record<string, unknown>} changes */
export const choose = (changes) => bus.send({ set: changes });
