// A date is text, YYYY-MM-DD. Arithmetic goes through UTC, where every day is 24 hours long.

/** @param {string} date */
export function utcMidnight(date) {
  return new Date(`${date}T00:00:00Z`);
}

/** @param {string} date @param {number} days */
export function addDays(date, days) {
  const instant = utcMidnight(date);
  instant.setUTCDate(instant.getUTCDate() + days);
  return instant.toISOString().slice(0, 10);
}

/** @param {string} month YYYY-MM @param {number} months */
export function addMonths(month, months) {
  const instant = utcMidnight(`${month}-01`);
  instant.setUTCMonth(instant.getUTCMonth() + months);
  return instant.toISOString().slice(0, 7);
}

/** @param {string} date */
export function monthOf(date) {
  return date.slice(0, 7);
}

/** @param {string} date @param {number} weekStart 0 for Sunday @returns {number} 0 to 6 */
export function positionInWeek(date, weekStart) {
  return (utcMidnight(date).getUTCDay() - weekStart + 7) % 7;
}

/** The first date of the last so many weeks, this one included. @param {string} today @param {number} weeks @param {number} weekStart */
export function startOfWeeks(today, weeks, weekStart) {
  return addDays(today, -positionInWeek(today, weekStart) - 7 * (weeks - 1));
}

/** @param {string} date @param {string} locale @param {Intl.DateTimeFormatOptions} parts */
export function formatDate(date, locale, parts) {
  return new Intl.DateTimeFormat(locale, { ...parts, timeZone: "UTC" }).format(utcMidnight(date));
}

/** @param {number} instant @param {string} timeZone @param {string} locale @param {Intl.DateTimeFormatOptions} parts */
export function formatInstant(instant, timeZone, locale, parts) {
  try {
    return new Intl.DateTimeFormat(locale, { ...parts, timeZone }).format(instant);
  } catch {
    // The server's zone data may be newer than the browser's.
    return new Intl.DateTimeFormat(locale, parts).format(instant);
  }
}

/** The API knows no earlier date. */
export const firstDate = "2000-01-01";
