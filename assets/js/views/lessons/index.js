// The views of the Lessons page, for host.js.

export const PAINTED = {};
export const VIEWS = {};
