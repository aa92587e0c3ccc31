const longestDayMs = 50 * 3_600_000; // a move west can hold today for two more dates
const firstPauseMs = 1_000;
const longestPauseMs = 30_000;

/** The pause before trying something for the next time. @param {number} attempts made so far */
export function backOff(attempts) {
  return Math.min(firstPauseMs * 1.5 ** attempts, longestPauseMs);
}

/**
 * How long to wait before asking whether the day has changed.
 *
 * When `now` is not within the day that ends at `nextDayAt`, the device's clock is wrong or the
 * server runs with --now. Then the clock says nothing, and all that is left is to keep asking.
 *
 * @param {string} nextDayAt
 * @param {number} now
 * @param {number} attempts times that the answer was "not yet"
 */
export function untilNextDay(nextDayAt, now, attempts) {
  const remaining = Date.parse(nextDayAt) - now;
  if (remaining <= 0 || remaining > longestDayMs) return backOff(attempts);
  // Every page in a zone wakes at the same midnight; the jitter spreads their requests.
  return remaining + Math.random() * 2_000;
}
