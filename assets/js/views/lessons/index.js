// The views of lessons, for host.js.

import { lesson } from "./bar.js";
import { review, catalog } from "./catalog.js";

export const PAINTED = {};
export const VIEWS = { lesson, review, catalog };
