// The same tools, each with the cure that its finding gives.

import { EXPORT_FRAMES, FADE_STEPS, HEIGHT, LOOKS, LOOK_WIDTH, WIDTH } from "./shared.js";
import { addSwatches, addThumbnails, contextOf, drawLook, element, nextTask, onBrush, shown, timed, tool } from "./shared.js";

const ROWS_IN_A_TASK = 50;

const photo = contextOf("photo", { willReadFrequently: true });
// A canvas that is read often belongs in software.
const paint = contextOf("paint", { willReadFrequently: true });

tool("open", async () => {
  // Another thread decodes it.
  const file = await (await fetch("photo.jpg")).blob();
  const bitmap = await createImageBitmap(file);
  await timed("open", () => {
    photo.drawImage(bitmap, 0, 0, WIDTH, HEIGHT);
    return shown();
  });
});

onBrush((x, y) => {
  paint.fillStyle = "rgb(255 120 60 / 30%)";
  paint.fillRect(x - 8, y - 8, 16, 16);
  const [red, green, blue] = paint.getImageData(x, y, 1, 1).data;
  element("picker").style.background = `rgb(${red} ${green} ${blue})`;
});

tool("palette", () => {
  // All reads come before all changes.
  const swatches = addSwatches();
  return timed("palette", () => {
    const widths = swatches.map((swatch) => swatch.offsetWidth);
    swatches.forEach((swatch, index) => (swatch.style.width = `${widths[index] + 4}px`));
  });
});

tool("preview", async () => {
  // One context draws all looks, side by side.
  const gl = addThumbnails(LOOKS).getContext("webgl", { preserveDrawingBuffer: true });
  if (!gl) return;
  gl.enable(gl.SCISSOR_TEST);
  for (let look = 0; look < LOOKS; look++) {
    gl.scissor(look * LOOK_WIDTH, 0, LOOK_WIDTH, gl.drawingBufferHeight);
    await timed("preview", () => drawLook(gl, look));
    await nextTask();
  }
});

tool("fade", async () => {
  // One buffer serves every step.
  const original = new Uint8ClampedArray(WIDTH * HEIGHT * 16).fill(255);
  const preview = new Uint8ClampedArray(original.length);
  for (let step = 0; step < FADE_STEPS; step++) {
    await timed("fade", () => {
      preview.set(original);
      preview[3] = step;
    });
    await nextTask();
  }
});

/** It makes no strings, and lets other tasks in. @param {Uint8ClampedArray} pixels */
async function countColours(pixels) {
  const seen = new Set();
  for (let at = 0; at < pixels.length; at += 4) {
    for (let shift = 0; shift < 4; shift++) {
      seen.add((shift << 24) | ((pixels[at] >> shift) << 16) | ((pixels[at + 1] >> shift) << 8) | (pixels[at + 2] >> shift));
    }
    if (at % (ROWS_IN_A_TASK * WIDTH * 4) === 0) await nextTask();
  }
  return seen.size;
}

tool("count", () => {
  const { data } = photo.getImageData(0, 0, WIDTH, HEIGHT);
  return timed("count", async () => console.log("Colours at four depths:", await countColours(data)));
});

tool("export", async () => {
  // Only the small bar changes, and the page behind it stays as it is.
  for (let frame = 1; frame <= EXPORT_FRAMES; frame++) {
    await new Promise((resolve) => requestAnimationFrame(resolve));
    element("progress").style.width = `${(frame * 200) / EXPORT_FRAMES}px`;
  }
});
