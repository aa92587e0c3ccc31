import { formatDate, formatInstant } from "../dates.js";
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
    page.ledger && ledgerList(page.ledger, page, text));
}

/** @param {Ledger} ledger @param {Page} page @param {Messages} text */
function ledgerList({ nodes, pageInfo }, page, text) {
  return html("div", { class: "ledger" },
    html("h3", { id: "ledger-name" }, text.history),
    nodes.length === 0
      ? html("p", { class: "summary" }, text.noHistory)
      : html("ol", { tabindex: 0, "aria-labelledby": "ledger-name" }, nodes.map((entry) => ledgerRow(entry, page, text))),
    pageInfo.hasNextPage && html("button", { class: "link", "data-action": "older" }, text.older));
}

/** @param {LedgerEntry} entry @param {Page} page @param {Messages} text */
function ledgerRow(entry, { today, timeZone }, text) {
  const at = Date.parse(entry.at);
  const thisYear = formatInstant(at, timeZone, "en", { year: "numeric" }) === today.slice(0, 4);
  const when = formatInstant(at, timeZone, text.locale, { year: thisYear ? undefined : "numeric", month: "short", day: "numeric" });
  return html("li", {},
    html("time", { datetime: entry.at }, when),
    html("span", { class: "entry-title" }, entryTitle(entry, text)),
    rewardChips(entry, text));
}

/** A make-up, a freeze or a repair is for another day than that of its entry. @param {LedgerEntry} entry @param {Messages} text */
function entryTitle({ title, kind, date }, text) {
  const name = title ?? text.entries[kind] ?? kind;
  if (date === null || kind === "REWARD") return name;
  return `${name} · ${formatDate(date, text.locale, { month: "short", day: "numeric" })}`;
}
