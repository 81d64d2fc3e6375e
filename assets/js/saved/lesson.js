// Plays a recorded lesson, as transformer/ui/lessons/player.py does a live one.

import { recall, remember } from "../remembered.js";
import { plainText } from "../views/lessons/words.js";
import { Take } from "./take.js";

/** @typedef {{steps: any[], takes: import("./take.js").Recorded[], review: Words[][]}} Recorded */
/** @typedef {Record<string, {step: string, question: string, answer: string, right: string}>} Answers */

const CHANGED =
  "You are exploring. The step’s words were about its own set-up, so they are put aside.";
const LIMITS =
  " (In this file, only choosing a head or a token works. Typing and the faded controls need the live model.)";
/** @type {Record<string, Answers>} By lesson, and then by question. */
export const answers = recall("answers") ?? {};

export class Lesson {
  /** @param {Recorded} recorded */
  constructor(recorded) {
    this.recorded = recorded;
    this.title = recorded.steps[0].title;
    this.last = recorded.steps.length + (recorded.review.length && recorded.review.length + 1);
    this.place = 1;
    this.guess = 0;
    /** @type {Take | null} */
    this.take = null;
  }

  /** @param {number} place */
  goTo(place, guess = 0) {
    this.place = Math.max(1, Math.min(place, this.last));
    this.guess = guess;
    const step = this.recorded.steps[this.place - 1];
    this.take = step ? new Take(this.recorded.takes[step.take]) : null;
  }

  /** @type {(step: string, question: Words, answer: Words, right: string, isFinal: boolean) => void} */
  keep(step, question, answer, right, isFinal) {
    const kept = { step, question: plainText(question), answer: plainText(answer), right };
    const [earlier, own] = [answers[this.title] ?? {}, { [`${step} ${kept.question}`]: kept }];
    // Another tab may have answered since this one was opened.
    Object.assign(answers, recall("answers"), {
      [this.title]: { ...earlier, ...own, ...(isFinal && earlier) },
    });
    remember("answers", answers);
  }

  /** @param {number} guess From 1. */
  predict(guess) {
    const { titles, ask, options, right } = this.recorded.steps[this.place - 1];
    this.keep(
      titles[this.place - 1],
      ask,
      options[guess - 1],
      guess === right ? "yes" : "no",
      true,
    );
    this.goTo(this.place + 1, guess);
  }

  /** @type {(at: number, text: string) => void} */
  write(at, text) {
    this.keep("Review", this.recorded.review[at][0], text, "", false);
  }

  get bar() {
    const { place, guess, recorded } = this;
    const { name, title, titles } = recorded.steps[0];
    const where = { view: "lesson", name, title, titles, place, is_last: place === this.last };
    const step = recorded.steps[place - 1];
    if (!step) {
      const goOn = "Answer each question in your own words first. Next shows one answer.";
      return { ...where, say: [where.is_last ? "That is the whole lesson." : goOn] };
    }
    if (!this.take?.isAsSetUp) return { ...where, aside: CHANGED };
    const invite = step.invite.length ? [...step.invite, LIMITS] : [];
    const was_right = guess ? guess === recorded.steps[place - 2].right : null;
    return {
      ...step,
      ...where,
      invite,
      verdict: step.verdict && { ...step.verdict, was_right },
    };
  }

  /** @param {object[]} buttons */
  review(buttons) {
    const { review, steps } = this.recorded;
    const typed = review.map(
      ([asked]) => answers[this.title]?.[`Review ${plainText(asked)}`]?.answer ?? "",
    );
    const shown = this.place - steps.length - 1;
    return {
      view: "review",
      name: this.title,
      questions: review,
      hint: "Your answer",
      typed,
      shown,
      buttons,
    };
  }
}
