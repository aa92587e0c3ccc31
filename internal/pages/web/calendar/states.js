import { html } from "../dom.js";
import { icon } from "./icons.js";
/** @import { RequestError } from "../graphql.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Messages } from "./messages.js" */

/** @param {Messages} text */
export function loadingState(text) {
  return html("div", { class: "skeleton", role: "status" },
    html("span", { class: "unseen" }, text.loading),
    html("div", { class: "card bones-streak" }, html("i"), html("i"), html("i")),
    html("div", { class: "card bones-month" }, Array.from({ length: 35 }, () => html("i"))));
}

/** @param {Messages} text */
export function noTokenState(text) {
  return stateCard("lock", text.noTokenTitle, text.noTokenText, null);
}

/** @param {RequestError} failure @param {Messages} text */
export function failureState({ code, message }, text) {
  switch (code) {
    case "UNAUTHENTICATED":
      return stateCard("clock", text.expiredTitle, text.expiredText, null);
    case "FORBIDDEN":
      return stateCard("lock", text.forbiddenTitle, text.forbiddenText, null);
    case "UNAVAILABLE":
      return stateCard("offline", text.downTitle, text.downText, text.retry);
    default:
      return stateCard("alert", text.errorTitle, message, text.retry);
  }
}

/** Shown over a calendar that could not be brought up to date. @param {RequestError} failure @param {Messages} text */
export function staleBanner({ code, message }, text) {
  const down = code === "UNAVAILABLE";
  return html("div", { class: "banner", role: "alert" },
    icon(down ? "offline" : "alert"),
    html("span", {}, down ? text.stale : message),
    html("button", { class: "link", "data-action": "retry" }, text.retry));
}

/** @param {IconName} picture @param {string} title @param {string} detail @param {string | null} retry */
function stateCard(picture, title, detail, retry) {
  return html("section", { class: "card state", part: "card state", role: "alert" },
    html("span", { class: "state-icon" }, icon(picture)),
    html("h2", {}, title),
    html("p", {}, detail),
    retry && html("button", { class: "primary", "data-action": "retry" }, retry));
}
