// The views of the Train page.

export { paths } from "./paths.js";
export { excerpt, pairs } from "./preview.js";
export { confirmation, runs, samples, ticker } from "./progress.js";
export { tasks, upload } from "./setup.js";
export { stages } from "./stages.js";
export { editor, replies } from "./tuning.js";
