// The views of the Investigate page.

import { aligned } from "./aligned.js";
import { questions } from "./questions.js";
import { sweep } from "./sweep.js";
import { switches } from "./switches.js";

export const PAINTED = {};
export const VIEWS = { aligned, questions, sweep, switches };
