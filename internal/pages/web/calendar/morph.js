/**
 * Makes the children of `target` equal to `wanted`, keeping the nodes that are already there.
 * A redraw thus leaves focus, scrolling, transitions and a screen reader's place alone.
 * Listeners are not copied, so views name their actions in `data-action` instead.
 *
 * @param {Element} target
 * @param {Node[]} wanted
 */
export function morphChildren(target, wanted) {
  wanted.forEach((next, index) => {
    const current = target.childNodes[index];
    if (!current) target.append(next);
    else if (current.nodeName !== next.nodeName) current.replaceWith(next);
    else if (current instanceof Element && next instanceof Element) morphElement(current, next);
    else if (current.nodeValue !== next.nodeValue) current.nodeValue = next.nodeValue;
  });
  while (target.childNodes.length > wanted.length) target.lastChild?.remove();
}

/** @param {Element} current @param {Element} next */
function morphElement(current, next) {
  for (const name of current.getAttributeNames()) {
    if (!next.hasAttribute(name)) current.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (current.getAttribute(name) === value) continue;
    // Setting the style attribute would need 'unsafe-inline' in the host page's policy.
    if (name === "style" && current instanceof HTMLElement) current.style.cssText = value;
    else current.setAttribute(name, value);
  }
  morphChildren(current, [...next.childNodes]);
}
