// The views of the Train page, for host.js.

import * as progress from "./progress.js";
import { excerpt, tasks, upload } from "./setup.js";

export const PAINTED = {};
export const VIEWS = { ...progress, excerpt, tasks, upload };
