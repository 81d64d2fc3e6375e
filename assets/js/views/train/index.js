// The views of the Train page, for host.js.

import { runs, samples, ticker } from "./progress.js";
import { excerpt, tasks, upload } from "./setup.js";

export const PAINTED = {};
export const VIEWS = { excerpt, runs, samples, tasks, ticker, upload };
