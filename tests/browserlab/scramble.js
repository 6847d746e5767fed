// Builds a random page from a seed and changes it at random, for the property test in frames.rs.
// With `?stepwise` each change gets a frame of its own. Without it they all come before the first.
// With `?moving` it ends by only scrolling and animating, and `?repaint` has each of those frames painted.
// With `?components` some elements get shadow trees with slots and styles, and the changes reach into those.
// With `?effects` elements also get filters, clip paths, masks and blend modes.
const query = new URLSearchParams(location.search);
let state = Number(query.get("seed")) * 7919 + 1;

function below(limit) {
  state = (state * 48271) % 2147483647;
  return state % limit;
}

const pick = (list) => list[below(list.length)];
const px = (limit) => `${below(limit)}px`;
const color = () => `hsl(${below(360)} 70% 60% / ${pick([1, 1, 0.5])})`;
const words = () => Array.from({ length: below(14) }, () => pick(["a", "tile", "raster", "compositor", "\n", "שלום"])).join(" ");

const STYLES = {
  display: () => pick(["block", "inline", "inline-block", "flex", "grid", "contents", "none", "list-item", "table", "table-row", "table-cell", "flow-root"]),
  position: () => pick(["static", "relative", "absolute", "fixed", "sticky"]),
  float: () => pick(["left", "right", "none"]),
  clear: () => pick(["both", "none"]),
  overflow: () => pick(["visible", "hidden", "auto"]),
  width: () => pick([px(300), `${below(100)}%`, "auto"]),
  height: () => pick([px(200), `${below(100)}%`, "auto"]),
  top: () => px(80),
  left: () => px(200),
  margin: () => `${below(30) - 8}px ${px(20)}`,
  padding: () => px(14),
  border: () => `${px(5)} ${pick(["solid", "dashed"])} ${color()}`,
  borderRadius: () => px(20),
  borderCollapse: () => pick(["collapse", "separate"]),
  background: () => pick([color(), `linear-gradient(${color()}, ${color()})`]),
  boxShadow: () => `2px 3px ${px(10)} ${color()}`,
  color,
  fontSize: () => `${10 + below(14)}px`,
  textAlign: () => pick(["left", "center", "justify"]),
  textDecoration: () => pick(["underline", "none"]),
  whiteSpace: () => pick(["normal", "pre", "nowrap"]),
  visibility: () => pick(["visible", "visible", "hidden"]),
  opacity: () => pick([1, 0.6]),
  zIndex: () => pick(["auto", -1, 2]),
  order: () => below(3),
  transform: () => pick(["none", `translate(${px(40)}, ${px(40)})`, "rotate(10deg)"]),
  willChange: () => pick(["auto", "transform"]),
};

const filter = () => pick(["none", `blur(${px(14)})`, "invert(0.7)", `drop-shadow(${px(30)} -9px 2px ${color()})`]);
const EFFECTS = {
  filter,
  backdropFilter: filter,
  clipPath: () => pick(["none", "circle(60%)", `inset(${px(9)})`, "polygon(0 0, 100% 20%, 30% 100%)"]),
  mask: () => pick(["none", "linear-gradient(red, transparent)", "linear-gradient(red 0 0) content-box exclude, linear-gradient(red 0 0)"]),
  mixBlendMode: () => pick(["normal", "multiply", "difference"]),
  isolation: () => pick(["auto", "isolate"]),
};

function restyle(element) {
  const styles = query.has("effects") && below(4) === 0 ? EFFECTS : STYLES;
  const name = pick(Object.keys(styles));
  element.style[name] = styles[name]();
}

function make(depth) {
  const element = document.createElement(pick(["div", "div", "p", "span", "b", "ol", "li", "button", "table", "tr", "td", "input", "br", "fieldset", "legend"]));
  for (let count = below(4); count > 0; count--) restyle(element);
  for (let count = below(4); count > 0; count--) element.append(depth > 0 && below(3) ? make(depth - 1) : words());
  return element;
}

const CHANGES = [
  restyle,
  restyle,
  restyle,
  (element) => element.classList.toggle(pick(["a", "b"])),
  (element) => element.removeAttribute("style"),
  (element) => element.setAttribute(pick(["title", "value", "colspan", "start"]), below(4)),
  (element) => element.append(make(1)),
  (element) => element.prepend(words()),
  (element) => element.firstChild?.nodeType === 3 && (element.firstChild.data = words()),
  (element) => element.lastChild?.remove(),
  (element, other) => holds(element, other) || other.append(element),
];

const SHEETS = [
  ":host { display: block; padding: 3px } :host(.a) * { color: navy } ::slotted(.b) { display: none }",
  ":host(.b) { display: flex } slot[name] { display: block; border: 1px solid } .a::slotted(*) { margin: 5px }",
  "slot::before { content: '>' } :host-context(.a) slot { font-size: 20px } slot.b { display: none }",
];

function makeSlot() {
  const slot = document.createElement("slot");
  if (below(2)) slot.name = pick(["x", "y"]);
  slot.append(below(2) ? words() : make(0));
  return slot;
}

function attachShadow(element) {
  if (element.shadowRoot || !element.matches("div, p, span")) return;
  const root = element.attachShadow({ mode: "open" });
  root.innerHTML = `<style>${pick(SHEETS)}</style>`;
  root.append(make(1), makeSlot(), words());
  root.children[1].append(makeSlot());
}

const OF_COMPONENTS = [
  attachShadow,
  attachShadow,
  (element) => (element.slot = pick(["", "x", "y"])),
  (element) => element.setAttribute("name", pick(["", "x", "y"])),
  (element) => element.before(makeSlot()),
  (element) => element.getRootNode().querySelector("slot")?.remove(),
  (element) => element.getRootNode().host?.append(make(1), words()),
  (element) => element.shadowRoot?.prepend(words()),
];

const under = (root) => [...root.querySelectorAll(":not(style)")].flatMap((element) => [element, ...(element.shadowRoot ? under(element.shadowRoot) : [])]);
const holds = (element, other) => element.contains(other) || (other.getRootNode() !== document && holds(element, other.getRootNode().host));

function change() {
  const all = under(document.body);
  pick(query.has("components") && below(2) ? OF_COMPONENTS : CHANGES)(pick(all), pick(all));
}

async function main() {
  const isStepwise = query.has("stepwise");
  for (let count = 0; count < 6; count++) document.body.append(make(3));
  if (query.has("components")) under(document.body).filter(() => below(2)).forEach(attachShadow);
  for (let step = 0; step < 24; step++) {
    const top = below(900);
    if (isStepwise) {
      if (step % 4 === 0) scrollTo(0, top);
      await new Promise(requestAnimationFrame);
    }
    for (let count = 1 + below(3); count > 0; count--) change();
  }
  scrollTo(0, below(2) * below(400));
  if (query.has("moving")) await move();
}

async function move() {
  const all = [...document.body.querySelectorAll("*")];
  const scrollers = Array.from({ length: 6 }, () => pick(all).parentElement).filter((element) => element !== document.body);
  for (const { style } of scrollers) Object.assign(style, { display: "block", overflow: "auto", height: px(90), width: px(300) });
  for (let count = 0; count < 8; count++) pick(all).style.position = pick(["sticky", "fixed", "absolute", "relative"]);
  // Restyling an element that has no box has its parent laid out and painted.
  const shown = all.filter((element) => element.getClientRects().length > 0);
  for (let count = 0; count < 4; count++) pick(shown).style.animation = `${pick(["slide", "turn", "fade"])} ${1 + below(3)}s infinite`;
  for (let step = 0; step < 8; step++) {
    await new Promise(requestAnimationFrame);
    scrollTo(0, below(300));
    for (const element of scrollers) element.scrollTo(below(20), below(80));
    if (query.has("repaint")) document.body.style.outlineColor = `rgb(${step} 0 0)`;
  }
  console.log("moved");
}
main();
