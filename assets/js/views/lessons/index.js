// The views of lessons, for host.js.

import { lesson } from "./bar.js";
import { review, shelf } from "./shelf.js";

export const PAINTED = {};
export const VIEWS = { lesson, review, shelf };
