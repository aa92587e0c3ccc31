import { html } from "../dom.js";
/** @import { Wording } from "./wording.js" */

/** How to get a token, and a place to paste it. @param {string} title @param {string} lead @param {Wording} words */
export function tokenHelp(title, lead, words) {
  const field = html("input", { id: "token", required: true, autocomplete: "off", spellcheck: "false", placeholder: "eyJhbGciOi…" });
  /** @param {Event} event */
  const open = (event) => {
    event.preventDefault();
    location.hash = new URLSearchParams({ token: field.value.trim() }).toString();
  };
  return html("section", { class: "panel token-help" },
    html("h2", {}, title),
    html("p", {}, lead),
    html("pre", { class: "command" }, "streakd token demo"),
    html("p", { class: "note" }, words.fromSource, html("br"), words.adminHint),
    html("form", { onsubmit: open },
      html("label", { for: "token" }, words.tokenLabel),
      html("div", { class: "field" }, field, html("button", { class: "primary" }, words.open))));
}
