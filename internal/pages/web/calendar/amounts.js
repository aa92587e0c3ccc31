import { html } from "../dom.js";
import { icon } from "./icons.js";
/** @import { Amounts, Page, Reward } from "../../types/api.js" */
/** @import { Messages } from "./messages.js" */

/** @typedef {keyof Amounts} Currency */

/** @type {Currency[]} */
const currencies = ["points", "makeUpCards", "freezes"];

export const currencyIcons = /** @type {const} */ ({ points: "coin", makeUpCards: "ticket", freezes: "snowflake" });

/**
 * The API does not publish the settings, so a currency counts as configured
 * when the user holds it, can earn it, or has had it.
 * @param {Page} page
 */
export function currenciesInUse({ wallet, campaigns, ledger }) {
  const offered = campaigns.flatMap((campaign) => campaign.steps.map((step) => step.reward));
  const seen = [wallet, ...offered, ...(ledger?.nodes ?? [])];
  return currencies.filter((currency) => seen.some((amounts) => amounts[currency] !== 0));
}

/** "60 points, 1 make-up card", or "" for nothing. @param {Reward[]} rewards @param {Messages} text */
export function describeRewards(rewards, text) {
  const amounts = currencies.flatMap((currency) => {
    const total = rewards.reduce((sum, reward) => sum + reward[currency], 0);
    return total === 0 ? [] : [text.amounts[currency](total)];
  });
  return [...amounts, ...rewards.flatMap((reward) => reward.item ?? [])].join(text.separator);
}

/** A reward as icons and numbers for the eye, and as words for a screen reader. @param {Reward} reward @param {Messages} text */
export function rewardChips(reward, text) {
  const chips = currencies.filter((currency) => reward[currency] !== 0).map((currency) => {
    const amount = reward[currency];
    return html("span", { class: "chip", title: text.amounts[currency](amount) },
      icon(currencyIcons[currency]),
      `${amount < 0 ? "−" : "+"}${Math.abs(amount).toLocaleString(text.locale)}`);
  });
  if (reward.item !== null) chips.push(html("span", { class: "chip item", title: reward.item }, icon("gift"), html("span", {}, reward.item)));
  return html("span", { class: "reward" },
    html("span", { class: "chips", "aria-hidden": "true" }, chips),
    html("span", { class: "unseen" }, describeRewards([reward], text)));
}
