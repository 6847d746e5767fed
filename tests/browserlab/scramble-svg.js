// Builds random SVG from a seed and changes it at random, for the property test in inline_svg.rs.
// With `?stepwise` each change gets a frame of its own. Without it they all come before the first.
const query = new URLSearchParams(location.search);
let state = Number(query.get("seed")) * 7919 + 1;

function below(limit) {
  state = (state * 48271) % 2147483647;
  return state % limit;
}

const pick = (list) => list[below(list.length)];
const distance = () => pick([below(150), below(600) / 7, `${below(80)}%`, "2em"]);
const color = () => `hsl(${below(360)} 70% 50% / ${pick([1, 1, 0.5])})`;
const point = () => `${below(200)} ${below(200)}`;
const label = () => pick(["a", "b", "c", "d", "e"]);
const url = () => `url(#${label()})`;
const paint = () => pick([color(), color(), "none", "currentColor", "context-stroke", `${url()} ${color()}`]);

const GEOMETRY = { x: distance, y: distance, width: distance, height: distance };
const ANYWHERE = {
  id: label,
  class: label,
  fill: paint,
  stroke: paint,
  color,
  opacity: () => pick([1, 0.6]),
  display: () => pick(["inline", "inline", "inline", "none"]),
  visibility: () => pick(["visible", "visible", "hidden"]),
  transform: () => pick([`translate(${below(60)})`, "rotate(10 50 50)", "scale(0.7)", "bad"]),
  filter: () => pick([url(), "blur(1px)"]),
  mask: url,
  "clip-path": url,
  "marker-end": url,
  "font-size": () => 8 + below(20),
  "stroke-width": () => below(9),
  "stroke-dasharray": () => `${below(9)} 4`,
  style: () => pick([`r: ${below(40)}px`, "transform: scale(1.1)", `fill: ${color()}`, "opacity: inherit"]),
};
const VIEWPORT = { ...GEOMETRY, viewBox: () => `0 0 ${50 + below(300)} 200`, overflow: () => pick(["visible", "hidden"]) };
const DRAWN = ["circle", "rect", "path", "text", "use", "use", "g", "g", "svg", "foreignObject"];
const RESOURCES = ["symbol", "linearGradient", "radialGradient", "pattern", "marker", "clipPath", "mask", "filter"];
const GRADIENT = [{ href: () => `#${label()}`, fx: () => below(10) / 10, x2: () => below(10) / 10 }, ["stop"]];

// Each tag's own attributes, and the tags of its children.
const TAGS = {
  circle: [{ cx: distance, cy: distance, r: distance }, []],
  rect: [{ ...GEOMETRY, rx: distance }, []],
  path: [{ d: () => `M${point()}L${point()}Q${point()} ${point()}` }, []],
  text: [{ x: distance, y: distance, "text-anchor": () => pick(["start", "middle"]) }, ["#text", "tspan"]],
  tspan: [{ dy: () => below(9) }, ["#text"]],
  use: [{ href: () => `#${label()}`, ...GEOMETRY }, []],
  g: [{}, [...DRAWN, ...RESOURCES]],
  svg: [VIEWPORT, [...DRAWN, ...RESOURCES]],
  symbol: [VIEWPORT, DRAWN],
  foreignObject: [GEOMETRY, ["#text"]],
  linearGradient: GRADIENT,
  radialGradient: GRADIENT,
  stop: [{ offset: () => below(10) / 10, "stop-color": color }, []],
  pattern: [{ width: () => "30%", height: () => pick(["30%", "50%"]) }, DRAWN],
  marker: [{ viewBox: () => "0 0 200 200", orient: () => pick(["auto", 40]) }, DRAWN],
  clipPath: [{}, DRAWN],
  mask: [{}, DRAWN],
  filter: [{}, ["feOffset", "feGaussianBlur"]],
  feOffset: [{ dx: () => below(9) }, []],
  feGaussianBlur: [{ stdDeviation: () => below(3) }, []],
};

function setOne(element, attributes) {
  const key = pick(Object.keys(attributes));
  if (key) element.setAttribute(key, attributes[key]());
}

function make(tag, depth) {
  if (tag === "#text") return new Text(pick(["one ", " two", "שלום"]));
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [own, children] = TAGS[tag];
  for (const [key, value] of Object.entries(own)) element.setAttribute(key, value());
  if (RESOURCES.includes(tag)) element.id = label();
  element.setAttribute("fill", paint());
  for (let count = below(4); count > 0; count--) setOne(element, ANYWHERE);
  for (let count = depth > 0 && children.length ? 1 + below(4) : 0; count > 0; count--) element.append(make(pick(children), depth - 1));
  return element;
}

const CHANGES = [
  (element) => setOne(element, ANYWHERE),
  (element) => setOne(element, ANYWHERE),
  (element) => setOne(element, TAGS[element.localName][0]),
  (element) => setOne(element, TAGS[element.localName][0]),
  (element) => element.removeAttribute(pick(Object.keys(ANYWHERE))),
  (element) => TAGS[element.localName][1].length && element.prepend(make(pick(TAGS[element.localName][1]), 2)),
  (element) => element.firstChild?.nodeType === 3 && (element.firstChild.data += "!"),
  (element) => element.lastChild?.remove(),
  (element, other) => element.contains(other) || other.append(element),
  () => (document.body.className = label()),
  () => pick([...document.querySelectorAll("div")]).style.setProperty(pick(["clip-path", "mask", "filter"]), url()),
];

async function main() {
  for (let count = 0; count < 6; count++) {
    const svg = document.body.appendChild(document.createElement("div")).appendChild(make("svg", 3));
    for (const side of ["width", "height"]) svg.setAttribute(side, 240);
  }
  for (let step = 0; step < 24; step++) {
    if (query.has("stepwise")) await new Promise(requestAnimationFrame);
    for (let count = 1 + below(4); count > 0; count--) {
      const all = [...document.querySelectorAll("svg, svg *")];
      pick(CHANGES)(pick(all), pick(all));
    }
  }
}
main();
