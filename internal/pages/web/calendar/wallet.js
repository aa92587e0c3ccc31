import { formatDate } from "../dates.js";
import { html } from "../dom.js";
import { currenciesInUse, currencyIcons, rewardChips } from "./amounts.js";
import { icon } from "./icons.js";
/** @import { Ledger, LedgerEntry, Page } from "../../types/api.js" */
/** @import { Messages } from "./messages.js" */

/** @param {Page} page @param {Messages} text */
export function walletCard(page, text) {
  const shown = currenciesInUse(page);
  if (shown.length === 0 && !page.ledger?.nodes.some((entry) => entry.item !== null)) return null;
  return html("div", { class: "card wallet", part: "card wallet" },
    html("div", {},
      html("h2", {}, text.wallet),
      shown.length > 0 && html("dl", { class: "balances" }, shown.map((currency) =>
        html("div", { "data-currency": currency },
          html("dt", {}, text.balances[currency]),
          html("dd", {}, icon(currencyIcons[currency]), page.wallet[currency].toLocaleString(text.locale)))))),
    page.ledger && ledgerList(page.ledger, page.today, text));
}

/** @param {Ledger} ledger @param {string} today @param {Messages} text */
function ledgerList({ nodes, pageInfo }, today, text) {
  return html("div", { class: "ledger" },
    html("h3", { id: "ledger-name" }, text.history),
    nodes.length === 0
      ? html("p", { class: "summary" }, text.noHistory)
      : html("ol", { tabindex: 0, "aria-labelledby": "ledger-name" }, nodes.map((entry) => ledgerRow(entry, today, text))),
    pageInfo.hasNextPage && html("button", { class: "link", "data-action": "older" }, text.older));
}

/** @param {LedgerEntry} entry @param {string} today @param {Messages} text */
function ledgerRow(entry, today, text) {
  // An entry is about its day where it has one; a make-up, say, is recorded days later.
  const date = entry.date ?? new Date(entry.at).toLocaleDateString("sv");
  const year = date.slice(0, 4) === today.slice(0, 4) ? undefined : "numeric";
  return html("li", {},
    html("time", { datetime: date }, formatDate(date, text.locale, { year, month: "short", day: "numeric" })),
    html("span", { class: "entry-title" }, entry.title ?? text.entries[entry.kind] ?? entry.kind),
    rewardChips(entry, text));
}
