// The views of the Train page.

import { paths } from "./paths.js";
import { excerpt, pairs } from "./preview.js";
import * as progress from "./progress.js";
import { tasks, upload } from "./setup.js";
import { editor, replies } from "./tuning.js";

export const PAINTED = {};
export const VIEWS = { ...progress, editor, excerpt, pairs, paths, replies, tasks, upload };
