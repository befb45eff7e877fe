// The page as HTML, with what its web components show written out in their place. Null if it is longer than `limit`.
(limit) => {
  const inert = document.implementation.createHTMLDocument("");
  const childrenOf = (node) => {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length ? assigned : (node.shadowRoot || node).childNodes;
  };
  const root = inert.importNode(document.documentElement, false);
  const work = [[document.documentElement, root]];
  while (work.length) {
    const [node, copy] = work.pop();
    for (const child of childrenOf(node)) {
      if (child.localName !== "noscript") {
        work.push([child, copy.appendChild(inert.importNode(child, false))]);
      }
    }
  }
  // A script may have changed the address on which relative links stand.
  const base = inert.createElement("base");
  base.setAttribute("href", document.baseURI);
  (root.querySelector("head") || root).prepend(base);
  const html = `<!doctype html>${root.outerHTML}`;
  return limit && html.length > limit ? null : html.toWellFormed();
}
