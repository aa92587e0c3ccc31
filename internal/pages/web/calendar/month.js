import { addDays, firstDate, formatDate, monthOf, positionInWeek } from "../dates.js";
import { html } from "../dom.js";
import { currenciesInUse } from "./amounts.js";
import { icon } from "./icons.js";
/** @import { Day, DayStatus, Page } from "../../types/api.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Messages } from "./messages.js" */

/**
 * @typedef {object} GridState
 * @property {boolean} readOnly
 * @property {number} weekStart
 * @property {string | null} cursor the date that the arrow keys are on
 */

/** @type {Partial<Record<DayStatus, IconName>>} */
const statusIcons = { SIGNED: "check", MADE_UP: "redo", FROZEN: "snowflake", MISSED: "dash", OPEN: "dot" };

/** @param {Day | null | undefined} day */
function joinsRun(day) {
  return day?.status === "SIGNED" || day?.status === "MADE_UP" || day?.status === "FROZEN";
}

/** @param {Page} page @param {GridState} state @param {Messages} text */
export function monthCard(page, state, text) {
  const { month, signedCount, makeUpsLeft, days } = page.month;
  const offersMakeUp = !state.readOnly && currenciesInUse(page).includes("makeUpCards");
  const makeUpInReach = offersMakeUp && days.some((day) => day.canMakeUp);
  const summary = [text.daysSigned(signedCount), ...(makeUpInReach ? [text.makeUpsLeft(makeUpsLeft)] : [])];
  const tabStop = [state.cursor, page.today].find((date) => date && monthOf(date) === month) ?? `${month}-01`;

  /** @param {Day} day */
  const actionOf = (day) => {
    if (offersMakeUp && day.canMakeUp) return "make-up";
    return !state.readOnly && day.date === page.today && !page.signedToday ? "sign-in" : null;
  };

  return html("div", { class: "card month", part: "card month" },
    html("div", { class: "card-head" },
      html("div", {},
        html("h2", { id: "month-name", "aria-live": "polite" },
          formatDate(`${month}-01`, text.locale, { year: "numeric", month: "long" })),
        html("p", { class: "summary" }, summary.join(" · "))),
      html("div", { class: "pager" },
        pagerButton("previous-month", "left", text.previousMonth, month > monthOf(firstDate)),
        pagerButton("next-month", "right", text.nextMonth, month < monthOf(page.today)))),
    html("table", { class: page.wallet.makeUpCards > 0 && "has-cards", role: "grid", "aria-labelledby": "month-name" },
      html("thead", {}, weekdayRow(`${month}-01`, state.weekStart, text)),
      html("tbody", {}, weeksOf(days, state.weekStart).map((week) =>
        html("tr", {}, week.map((day, column) => {
          if (!day) return html("td");
          const inRun = joinsRun(day);
          const band = [inRun && "run", inRun && !joinsRun(week[column - 1]) && "first", inRun && !joinsRun(week[column + 1]) && "last"];
          return html("td", { class: band.filter(Boolean).join(" ") },
            dayButton(day, { isToday: day.date === page.today, isTabStop: day.date === tabStop, action: actionOf(day) }, text));
        }))))),
    monthLegend(days, makeUpInReach, text));
}

/** @param {string} action @param {IconName} arrow @param {string} label @param {boolean} enabled */
function pagerButton(action, arrow, label, enabled) {
  return html("button", { class: "round", "aria-label": label, "aria-disabled": !enabled && "true", "data-action": enabled && action }, icon(arrow));
}

/** @param {string} anyDate @param {number} weekStart @param {Messages} text */
function weekdayRow(anyDate, weekStart, { locale }) {
  const first = addDays(anyDate, -positionInWeek(anyDate, weekStart));
  return html("tr", {}, Array.from({ length: 7 }, (_, column) => {
    const date = addDays(first, column);
    return html("th", { scope: "col", abbr: formatDate(date, locale, { weekday: "long" }) },
      formatDate(date, locale, { weekday: locale === "en" ? "short" : "narrow" }));
  }));
}

/** @param {Day[]} days @param {number} weekStart @returns {(Day | null)[][]} */
function weeksOf(days, weekStart) {
  const lead = days[0] ? positionInWeek(days[0].date, weekStart) : 0;
  return Array.from({ length: Math.ceil((lead + days.length) / 7) }, (_, row) =>
    Array.from({ length: 7 }, (_, column) => days[row * 7 + column - lead] ?? null));
}

/** @param {Day} day @param {{ isToday: boolean, isTabStop: boolean, action: string | null }} role @param {Messages} text */
function dayButton({ date, status }, { isToday, isTabStop, action }, text) {
  const mark = action === "make-up" ? "plus" : statusIcons[status];
  const name = formatDate(date, text.locale, { weekday: "long", month: "long", day: "numeric" });
  const label = [name, text.status[status] ?? status, ...(action === "make-up" ? [text.canMakeUp] : [])];
  return html("button", {
    class: "day",
    "data-date": date,
    "data-status": status,
    "data-action": action,
    tabindex: isTabStop ? 0 : -1,
    "aria-label": label.join(text.separator),
    "aria-current": isToday && "date",
    "aria-disabled": action === null && "true",
  }, html("span", {}, String(Number(date.slice(8)))), html("span", { class: "mark" }, mark && icon(mark)));
}

/** Explains only the marks that this month has. @param {Day[]} days @param {boolean} makeUpInReach @param {Messages} text */
function monthLegend(days, makeUpInReach, text) {
  const marked = days.filter((day) => !(makeUpInReach && day.canMakeUp));
  const statuses = /** @type {const} */ (["SIGNED", "MADE_UP", "FROZEN", "MISSED"])
    .filter((status) => marked.some((day) => day.status === status));
  return html("ul", { class: "legend", "aria-hidden": "true" },
    statuses.map((status) => html("li", { "data-status": status }, icon(statusIcons[status] ?? "dot"), text.status[status])),
    makeUpInReach && html("li", {}, icon("plus"), text.canMakeUp));
}

/**
 * Where a key takes the grid's cursor, as in the ARIA date picker pattern.
 * @param {string} key @param {string} date @param {number} weekStart
 * @returns {string | null} null for any other key
 */
export function dateAfterKey(key, date, weekStart) {
  const column = positionInWeek(date, weekStart);
  /** @type {Record<string, number>} */
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7, Home: -column, End: 6 - column };
  const step = steps[key];
  return step === undefined ? null : addDays(date, step);
}
