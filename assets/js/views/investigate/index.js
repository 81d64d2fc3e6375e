// The views of the Investigate page, for host.js.

export const PAINTED = {};
export const VIEWS = {};
