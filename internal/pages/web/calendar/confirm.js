import { formatDate } from "../dates.js";
import { html } from "../dom.js";
import { icon } from "./icons.js";
/** @import { Messages } from "./messages.js" */

/**
 * @typedef {object} MakeUpQuestion
 * @property {string} date
 * @property {string | null} refusal why the server said no; null while the question is open
 * @property {boolean} [unconfirmed] no answer came, so the day may have been made up after all
 */

/** @param {string} date @param {Messages} text */
export function dayName(date, text) {
  return formatDate(date, text.locale, { month: "long", day: "numeric" });
}

/** @param {MakeUpQuestion} question @param {number} cards @param {boolean} writing @param {Messages} text */
export function makeUpDialog({ date, refusal, unconfirmed }, cards, writing, text) {
  const refused = refusal !== null && !unconfirmed;
  return [
    html("span", { class: "state-icon" }, icon(refusal === null ? "ticket" : "alert")),
    html("div", { "aria-live": "assertive", "aria-atomic": "true" },
      html("h2", { id: "dialog-title" }, (refused ? text.refusedTitle : text.makeUpTitle)(dayName(date, text))),
      html("p", { id: "dialog-detail" }, refusal ?? text.makeUpCost(cards))),
    html("div", { class: "choices" },
      html("button", { class: "secondary", "data-action": "dismiss" }, refused ? text.close : text.cancel),
      !refused && html("button", { class: "primary", "data-action": !writing && "confirm", "aria-disabled": writing && "true" }, text.makeUp)),
  ];
}
