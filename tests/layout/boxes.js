// Logs `x y width height` for each element of a fixture, to be compared with NAME.boxes. An element
// marked `data-scrolls` adds its scroll size, and one marked `data-scroll-to="x y"` scrolls first.

/** @param {Element} element */
function scrollAsMarked(element) {
  const position = element.getAttribute("data-scroll-to");
  if (position) [element.scrollLeft, element.scrollTop] = position.split(" ").map(Number);
}

/**
 * @param {Element} element
 * @param {number} index
 */
function logBox(element, index) {
  const label = [element.localName, ...(element.getAttribute("class") ?? "").split(" ").filter(Boolean)].join(".");
  const { x, y, width, height } = element.getBoundingClientRect();
  const box = [x, y, width, height].map((length) => Math.round(length * 100) / 100).join(" ");
  const scrolls = element.hasAttribute("data-scrolls") || element.hasAttribute("data-scroll-to");
  const overflow = scrolls ? ` scroll ${element.scrollWidth} ${element.scrollHeight}` : "";
  console.log(`${index} ${label}: ${box}${overflow}`);
}

addEventListener("load", () => {
  const elements = Array.from(document.querySelectorAll("html, body, body :not(script)"));
  elements.forEach(scrollAsMarked);
  elements.forEach(logBox);
  console.log("DONE");
});
