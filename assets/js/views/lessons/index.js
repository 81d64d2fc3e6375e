// The views of lessons, for host.js.

import { lesson } from "./bar.js";
import { catalog, review } from "./catalog.js";

export const PAINTED = {};
export const VIEWS = { lesson, review, catalog };
