// The views of the Investigate page.

export { aligned } from "./aligned.js";
export { questions } from "./questions.js";
export { sweep } from "./sweep.js";
export { switches } from "./switches.js";
