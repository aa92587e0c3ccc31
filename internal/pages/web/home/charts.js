import { formatDate } from "../dates.js";
import { html, svg } from "../dom.js";
/** @import { Cohort, DailyActivity } from "../../types/api.js" */
/** @import { Child } from "../dom.js" */
/** @import { Wording } from "./wording.js" */

// Plots are drawn on a 100 by 100 grid and stretched; labels are HTML, so they keep their size.

/** @param {string} date @param {Wording} words */
function shortDate(date, { locale }) {
  return formatDate(date, locale, { month: "short", day: "numeric" });
}

/** The least round number at or above `highest` whose half is whole too. @param {number} highest */
function axisTop(highest) {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(highest, 1)));
  const tops = [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].map((step) => Math.round(step * magnitude));
  return tops.find((top) => top >= highest && top % 2 === 0) ?? 10 * magnitude;
}

/** @param {string} label @param {string[]} ticks top first @param {string[]} dates @param {SVGElement[]} marks @param {Wording} words */
function plot(label, ticks, dates, marks, words) {
  const labelled = [dates[0], dates[Math.floor(dates.length / 2)], dates.at(-1)];
  return html("div", { class: "plot", role: "img", "aria-label": label },
    html("div", { class: "y-axis" }, ticks.map((tick) => html("span", {}, tick))),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svg("path", { class: "rule", d: "M0 0H100M0 50H100M0 100H100" }), marks),
    html("div", { class: "x-axis" }, labelled.map((date) => date && html("span", {}, shortDate(date, words)))));
}

/** @param {string[]} headings @param {string[][]} rows @param {Wording} words */
function dataTable(headings, rows, words) {
  return html("details", {},
    html("summary", {}, words.asTable),
    html("div", { class: "table", tabindex: 0 }, html("table", {},
      html("thead", {}, html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)))),
      html("tbody", {}, rows.toReversed().map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell))))))));
}

/** @param {string} id @param {string} title @param {string} note @param {Child[]} body */
function chartPanel(id, title, note, body) {
  return html("section", { id, class: "panel chart" }, html("h2", {}, title), html("p", { class: "note" }, note), body);
}

/** @param {DailyActivity[]} days @param {Wording} words */
export function activityChart(days, words) {
  const highest = Math.max(0, ...days.map((day) => day.users));
  if (highest === 0) return chartPanel("activity", words.activity, words.noActivity, []);
  const top = axisTop(highest);
  const pitch = 100 / days.length;
  const rows = days.map(({ date, users }) => [shortDate(date, words), users.toLocaleString(words.locale)]);
  const bars = days.map(({ users }, index) => {
    const height = (100 * users) / top;
    return svg("rect", { x: (index + 0.15) * pitch, y: 100 - height, width: 0.7 * pitch, height }, svg("title", {}, rows[index]?.join(": ")));
  });
  const ticks = [top, top / 2, 0].map((tick) => tick.toLocaleString(words.locale));
  return chartPanel("activity", words.activity, words.activityNote, [
    plot(words.activityNote, ticks, days.map((day) => day.date), bars, words),
    dataTable([words.date, words.users], rows, words),
  ]);
}

/** @param {Cohort[]} cohorts @param {number[]} afterDays @param {Wording} words */
export function retentionChart(cohorts, afterDays, words) {
  if (cohorts.every((cohort) => cohort.users === 0)) return chartPanel("retention", words.retention, words.noActivity, []);

  /** Null when nobody signed in that day, or the later day has not come. @param {Cohort} cohort @param {number} days */
  const share = ({ users, retained }, days) => {
    const kept = retained.find((entry) => entry.afterDays === days)?.users ?? null;
    return kept === null || users === 0 ? null : kept / users;
  };
  const percent = new Intl.NumberFormat(words.locale, { style: "percent" });
  const lines = afterDays.map((days, series) =>
    svg("path", { class: `series series-${series}`, d: linePath(cohorts.map((cohort) => share(cohort, days))) }));
  const rows = cohorts.map((cohort) => [
    shortDate(cohort.date, words),
    cohort.users.toLocaleString(words.locale),
    ...afterDays.map((days) => share(cohort, days)).map((value) => (value === null ? "–" : percent.format(value))),
  ]);
  return chartPanel("retention", words.retention, words.retentionNote, [
    plot(words.retentionNote, [1, 0.5, 0].map(percent.format), cohorts.map((cohort) => cohort.date), lines, words),
    html("ul", { class: "key-list" }, afterDays.map((days, series) =>
      html("li", {}, svg("svg", { viewBox: "0 0 24 4", "aria-hidden": "true" }, svg("path", { class: `series series-${series}`, d: "M1 2H23" })), words.afterDays(days)))),
    dataTable([words.date, words.users, ...afterDays.map(words.afterDays)], rows, words),
  ]);
}

/** A gap breaks the line; `h0` with round caps leaves a dot where a value stands alone. @param {(number | null)[]} shares */
function linePath(shares) {
  return shares.map((share, index) => {
    if (share === null) return "";
    const point = `${(100 * index) / Math.max(shares.length - 1, 1)} ${100 - 100 * share}`;
    return (shares[index - 1] ?? null) === null ? `M${point}h0` : `L${point}`;
  }).join("");
}
