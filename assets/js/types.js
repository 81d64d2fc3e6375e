// The shapes that Python sends. Their twins are in transformer/views/components/.

/** @typedef {{set?: Record<string, unknown>, action?: string, value?: unknown}} AppEvent */
/** @typedef {{path: string, title: string, event: AppEvent}} PageLink */
/** @typedef {number | string} Sendable A number, or "NaN" or "Infinity", which JSON lacks. */
/** @typedef {{range: "signed" | "positive" | "probability", limit: number, largest: number, least?: number | null}} Scale */
/** @typedef {{model?: string, layer?: string, head?: string}} Provenance */

/**
 * @typedef {object} Side
 * @property {string} title
 * @property {number} size
 * @property {number[]} places
 * @property {string[] | null} labels
 * @property {string} stack
 * @property {number | null} chosen
 * @property {number[] | null} ticks
 */

/**
 * @typedef {object} Picture
 * @property {string} title
 * @property {string} shape
 * @property {string} role
 * @property {Float32Array} values
 * @property {Side} rows
 * @property {Side} columns
 * @property {Scale} scale
 * @property {string} name
 * @property {(number | string)[]} index
 * @property {"cells" | "bars" | "dots"} style
 * @property {Uint8Array | null} hidden
 * @property {string} hidden_as
 * @property {string} hidden_name
 * @property {number} heads_across
 * @property {[number, number] | null} outline
 * @property {{queries: string, keys: string, row_of: number[], column_of: number[], selects?: boolean} | null} lights
 * @property {number} grow
 * @property {boolean} is_traced
 * @property {Provenance} provenance
 */

/** @typedef {{kind: "number", value: Sendable, cell: string | null, bar: number | null, symbol?: string, signed?: boolean, digits?: number, role?: string}} Figure */
/** @typedef {{kind: "action", label: string, event: AppEvent | null, hint: string}} Action */
/** @typedef {string | Figure | Action | {kind: "token", text: string} | {kind: "tags", texts: string[]} | {kind: "excerpt", texts: string[]}} Content */

/**
 * Whatever shows the views: the app, or a saved file.
 * @typedef {object} Host
 * @property {(event: AppEvent) => void} send
 * @property {(name: string) => unknown} pending A choice that was sent, and is not yet drawn.
 * @property {(name: string, event?: AppEvent) => boolean} [lacks] What a saved file cannot answer.
 * @property {(heads: import("./ahead.js").Heads | null) => void} [lookAhead] These may be chosen next.
 * @property {(path: string) => string} linkTo Another page, with the visitor's choices.
 */

/**
 * @typedef {object} Drawing
 * @property {HTMLElement} root
 * @property {AbortSignal} signal Aborted when this drawing is replaced or removed.
 * @property {Record<string, any>} memory Kept from one drawing to the next.
 */

/** @typedef {Host & Drawing} Stage What a view is handed besides its data. */

export {};
