// These pages run in our engine on both paths, and in Chromium to show that they expect the
// right values. They report as an experiment's page does, so that `bench` can drive Chromium.
/* exported check, thrown, suite, context2d, pixel, nextTask */
let checks = 0;
const failures = [];

function check(name, got, want) {
  checks++;
  const [a, b] = [got, want].map((value) => JSON.stringify(value));
  if (a !== b) failures.push(`${name}: got ${a}, expected ${b}`);
}

function thrown(action) {
  try {
    action();
    return "nothing";
  } catch (error) {
    return error.name;
  }
}

async function suite(body) {
  await body();
  if (failures.length) throw new Error(failures.join("\n"));
  console.log(`SAMPLE ${checks}`);
  console.log("DONE");
}

function context2d(width, height, options = { willReadFrequently: false }) {
  return Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", options);
}

function pixel(context, x, y) {
  return context.getImageData(x, y, 1, 1).data.join();
}

function nextTask(delay) {
  return new Promise((resolve) => setTimeout(resolve, delay));
}
