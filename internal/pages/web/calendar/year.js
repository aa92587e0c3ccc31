import { addDays, formatDate, startOfWeeks } from "../dates.js";
import { html, svg } from "../dom.js";
import { heatMapWeeks } from "./model.js";
/** @import { DayStatus, Year } from "../../types/api.js" */
/** @import { Messages } from "./messages.js" */

const cellPitch = 14;
const labelHeight = 16;

/** @param {Year | null} year null while it loads @param {string} today @param {number} weekStart @param {Messages} text */
export function yearCard(year, today, weekStart, text) {
  const statuses = new Map(year?.days.map((day) => [day.date, day.status]));
  const start = startOfWeeks(today, heatMapWeeks, weekStart);
  const facts = year ? [text.daysSigned(year.signedCount), ...(year.longestRun ? [text.longestRun(year.longestRun.days)] : [])] : ["…"];
  const kinds = /** @type {const} */ (["SIGNED", "MADE_UP", "FROZEN"]).filter((status) => year?.days.some((day) => day.status === status));
  const half = heatMapWeeks / 2;

  return html("div", { class: "card year", part: "card year", "aria-busy": !year && "true" },
    html("div", { class: "card-head" },
      html("div", {}, html("h2", {}, text.year(heatMapWeeks)), html("p", { class: "summary" }, facts.join(" · "))),
      html("ul", { class: "legend", "aria-hidden": "true" }, kinds.map((status) =>
        html("li", {}, svg("svg", { class: "swatch", viewBox: `0 0 ${cellPitch} ${cellPitch}` }, heatCell(status, 0, 0)), text.status[status])))),
    // Two halves, so that a phone can stack them instead of scrolling sideways.
    html("div", { class: "heat", role: "img", "aria-label": [text.year(heatMapWeeks), ...facts].join(text.separator) },
      [start, addDays(start, 7 * half)].map((from) => heatBlock(from, half, today, statuses, text))));
}

/** @param {string} from @param {number} weeks @param {string} today @param {Map<string, DayStatus>} statuses @param {Messages} text */
function heatBlock(from, weeks, today, statuses, text) {
  const longDate = new Intl.DateTimeFormat(text.locale, { dateStyle: "medium", timeZone: "UTC" });
  const block = svg("svg", { viewBox: `0 0 ${weeks * cellPitch} ${labelHeight + 7 * cellPitch}`, "aria-hidden": "true" });
  for (let index = 0; index < weeks * 7; index++) {
    const date = addDays(from, index);
    if (date > today) break;
    const column = Math.floor(index / 7);
    const status = statuses.get(date) ?? "MISSED";
    if (date.endsWith("-01")) {
      const x = Math.min(column, weeks - 2) * cellPitch + 1;
      block.append(svg("text", { x, y: labelHeight - 6 }, formatDate(date, text.locale, { month: "short" })));
    }
    const cell = heatCell(status, column * cellPitch, labelHeight + (index % 7) * cellPitch);
    cell.append(svg("title", {}, `${longDate.format(Date.parse(date))}${text.separator}${text.status[status] ?? status}`));
    block.append(cell);
  }
  return block;
}

/** Signed is a square, made up a hollow one, and frozen a disc. @param {DayStatus} status @param {number} x @param {number} y */
function heatCell(status, x, y) {
  const inset = status === "MADE_UP" ? 2.5 : 1.5;
  const size = cellPitch - 2 * inset;
  return svg("rect", { "data-status": status, x: x + inset, y: y + inset, width: size, height: size, rx: status === "FROZEN" ? size / 2 : 2.5 });
}
