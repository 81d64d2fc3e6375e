// The views of lessons.

import { lesson } from "./bar.js";
import { catalog, course } from "./catalog.js";
import { answers, room } from "./classroom.js";
import { editor } from "./editor.js";
import { review } from "./review.js";

export const PAINTED = {};
export const VIEWS = { answers, catalog, course, draft: editor, lesson, review, room };
