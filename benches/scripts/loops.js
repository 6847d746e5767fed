// Logs the milliseconds of the loop with the number `CHOSEN`, at one size and at ten times that.
/* global CHOSEN */
let number = 0;
const root = document.body.appendChild(document.createElement("div"));
const fill = (count) => { root.innerHTML = Array.from({ length: count }, (_, i) => `<div id=i${i} class=a>x</div>`).join(""); };
const empty = () => fill(0);
const repeat = (step) => (count, made) => { for (let i = 0; i < count; i++) step(i, made); };

function time(name, size, prepare, work) {
  if (number++ !== CHOSEN) return;
  console.log(JSON.stringify([name, [size, 10 * size].map((count) => {
    const [made, start] = [prepare(count), performance.now()];
    work(count, made);
    return performance.now() - start;
  })]));
}

time("children[i].className", 1500, fill, () => { for (let i = 0; i < root.children.length; i++) root.children[i].className = "b"; });
time("getElementsByTagName[i].style", 1500, fill, repeat((i) => { root.getElementsByTagName("div")[i].style.color = "red"; }));
time("getElementsByTagName[i].textContent", 1500, fill, repeat((i) => { root.getElementsByTagName("div")[i].textContent = i; }));
time("one radio name in each form", 1500, empty, (count) => { root.innerHTML = "<form><input type=radio name=r checked></form>".repeat(count); });
time("append, getElementById", 1500, empty, repeat((i) => {
  root.append(Object.assign(document.createElement("div"), { id: `i${i}` }));
  document.getElementById(`i${i}`);
}));
time("querySelector(#id)", 1500, fill, repeat((i) => document.querySelector(`#i${i}`)));
time("querySelectorAll(:nth-child)", 1500, fill, () => root.querySelectorAll("div:nth-child(2n)"));
time("querySelectorAll(p ~ div)", 1500, fill, () => root.querySelectorAll("p ~ div"));
time("remove children[0]", 1500, fill, repeat(() => root.children[0].remove()));
time("insertRow, insertCell", 1500, () => (empty(), root.appendChild(document.createElement("table"))), repeat((_, table) => table.insertRow().insertCell()));
time("mark, measure", 1500, () => (performance.clearMarks(), performance.mark("start")), repeat(() => {
  performance.mark("now");
  performance.measure("so far", "start", "now");
}));

function context() {
  const g = Object.assign(document.createElement("canvas"), { width: 800, height: 600 }).getContext("2d", { willReadFrequently: false });
  g.fillRect(0, 0, 1, 1);
  g.getImageData(0, 0, 1, 1);
  return g;
}

time("nested round clips", 30, context, (count, g) => {
  for (let i = 0; i < count; i++) {
    g.save();
    g.beginPath();
    g.arc(400, 300, 290 - i / 100, 0, 7);
    g.clip();
    g.fillRect(400, 300, 4, 4);
  }
  g.getImageData(400, 300, 1, 1);
});
