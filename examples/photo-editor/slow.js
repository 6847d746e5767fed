// Each tool has one costly habit. A comment names its finding, on the line that this points to.

import { EXPORT_FRAMES, FADE_STEPS, HEIGHT, LOOKS, WIDTH } from "./shared.js";
import { addSwatches, addThumbnails, contextOf, drawLook, element, nextTask, onBrush, shown, timed, tool } from "./shared.js";

const photo = contextOf("photo", { willReadFrequently: true });
const paint = contextOf("paint", { willReadFrequently: false });

tool("open", async () => {
  const image = new Image();
  await new Promise((onload) => Object.assign(image, { onload, src: "photo.jpg" }));
  await timed("open", () => {
    photo.drawImage(image, 0, 0, WIDTH, HEIGHT); // decode
    return shown();
  });
});

onBrush((x, y) => {
  paint.fillStyle = "rgb(255 120 60 / 30%)";
  paint.fillRect(x - 8, y - 8, 16, 16);
  const [red, green, blue] = paint.getImageData(x, y, 1, 1).data; // readback
  element("picker").style.background = `rgb(${red} ${green} ${blue})`;
});

tool("palette", () => {
  const swatches = addSwatches();
  return timed("palette", () => {
    for (const swatch of swatches) {
      swatch.style.width = `${swatch.offsetWidth + 4}px`; // forced-layout
    }
  });
});

tool("preview", async () => {
  for (let look = 0; look < LOOKS; look++) {
    await timed("preview", () => {
      const gl = document.createElement("canvas").getContext("webgl"); // dropped-contexts
      if (!gl) return;
      drawLook(gl, look);
      addThumbnails(1).getContext("2d")?.drawImage(gl.canvas, 0, 0);
    });
    await nextTask();
  }
});

tool("fade", async () => {
  const original = new Uint8ClampedArray(WIDTH * HEIGHT * 16).fill(255);
  for (let step = 0; step < FADE_STEPS; step++) {
    await timed("fade", () => {
      const preview = new Uint8ClampedArray(original); // buffer-churn
      preview[3] = step;
    });
    await nextTask();
  }
});

/** @param {Uint8ClampedArray} pixels */
function countColours(pixels) { // long-script
  const seen = new Set();
  for (let at = 0; at < pixels.length; at += 4) {
    for (let shift = 0; shift < 4; shift++) {
      seen.add([shift, pixels[at] >> shift, pixels[at + 1] >> shift, pixels[at + 2] >> shift].join());
    }
  }
  return seen.size;
}

tool("count", () => {
  const { data } = photo.getImageData(0, 0, WIDTH, HEIGHT);
  return timed("count", () => console.log("Colours at four depths:", countColours(data)));
});

tool("export", async () => {
  for (let frame = 1; frame <= EXPORT_FRAMES; frame++) {
    await new Promise((resolve) => requestAnimationFrame(resolve)); // repaint
    element("progress").style.width = `${(frame * 200) / EXPORT_FRAMES}px`;
    document.body.style.background = `rgb(35 37 ${43 + (frame % 50)})`;
  }
});
