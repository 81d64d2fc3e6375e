// The views of the Train page, for host.js.

export const PAINTED = {};
export const VIEWS = {};
