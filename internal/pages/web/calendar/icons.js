import { svg } from "../dom.js";

/** Strokes on a 24 by 24 grid. */
const iconPaths = {
  check: "M5 12.5l4.5 4.5L19 7.5",
  redo: "M4.5 12a7.5 7.5 0 1 0 2.4-5.5L4.5 8.8M4.5 4v4.8h4.8",
  snowflake: "M12 2.5v19M3.8 7.25l16.4 9.5M3.8 16.75l16.4-9.5M9.5 4l2.5 2 2.5-2M9.5 20l2.5-2 2.5 2",
  plus: "M12 6v12M6 12h12",
  dash: "M8 12h8",
  dot: "M12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  coin: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 8l3 4-3 4-3-4z",
  ticket: "M3 6h18v4a2 2 0 0 0 0 4v4H3v-4a2 2 0 0 0 0-4zM12 9.5v5M9.5 12h5",
  gift: "M4 8h16v4H4zM5.5 12v8.5h13V12M12 8v12.5M12 8C11 3 6.5 3 7 6c.3 1.7 3 2 5 2zM12 8c1-5 5.5-5 5-2-.3 1.7-3 2-5 2z",
  left: "M14.5 6l-6 6 6 6",
  right: "M9.5 6l6 6-6 6",
  lock: "M5.5 10.5h13v10h-13zM8.5 10.5v-3a3.5 3.5 0 0 1 7 0v3M12 14.5v2",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5V12l3 2",
  offline: "M7 18.5h10.5a4 4 0 0 0 .6-7.95A6 6 0 0 0 6.5 9.5a4.5 4.5 0 0 0 .5 9zM4 3.5l16 18",
  alert: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5V13M12 16.4v.1",
};

/** @typedef {keyof typeof iconPaths} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg("svg", { class: `icon ${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: iconPaths[name] }));
}

/** @param {boolean} lit */
export function flame(lit) {
  const outer = "M12.6 1.5c.5 3.3 2.3 4.9 4 6.8 1.6 1.8 3 3.8 3 6.6a7.6 7.6 0 0 1-15.2 0c0-2.3 1-4.3 2.7-5.8.2 1.3.8 2.2 1.7 2.7-.3-4.1 1-7.8 3.8-10.3z";
  const inner = "M12.2 12.5c.4 1.9 3.2 3 3.2 5.5a3.4 3.4 0 0 1-6.8 0c0-2.2 2.3-3.3 3.6-5.5z";
  return svg("svg", { class: lit ? "flame lit" : "flame", viewBox: "2 0 20 24", "aria-hidden": "true" },
    svg("path", { class: "outer", d: outer }),
    svg("path", { class: "inner", d: inner }));
}
