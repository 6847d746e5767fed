// What the slow editor and the fixed one have in common.

export const WIDTH = 600;
export const HEIGHT = 400;
export const SWATCHES = 300;
export const LOOKS = 24;
export const LOOK_WIDTH = 30;
export const FADE_STEPS = 120;
export const EXPORT_FRAMES = 100;

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id @param {CanvasRenderingContext2DSettings} settings */
export function contextOf(id, settings) {
  const canvas = /** @type {HTMLCanvasElement} */ (element(id));
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", settings));
}

/** @returns {Promise<void>} */
export const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** Has the button `id` do `work`. The status line says when it is done. @param {string} id @param {() => unknown} work */
export function tool(id, work) {
  element(id).addEventListener("click", async () => {
    await work();
    element("status").textContent = `Done: ${id}`;
  });
}

/** Does `work` under a `performance.measure`. @param {string} name @param {() => unknown} work */
export async function timed(name, work) {
  const start = performance.now();
  await work();
  performance.measure(name, { start });
}

/** It settles when the next frame has been drawn. */
export const shown = () => new Promise(requestAnimationFrame).then(nextTask);

/** @param {(x: number, y: number) => void} stroke It is called for each move with the button down. */
export function onBrush(stroke) {
  element("paint").addEventListener("pointermove", (event) => {
    if (event.buttons === 1) timed("brush", () => stroke(event.offsetX, event.offsetY));
  });
}

/** Adds the swatches, and returns them. */
export function addSwatches() {
  return Array.from({ length: SWATCHES }, (_, index) => {
    const swatch = document.createElement("div");
    swatch.textContent = String(index);
    swatch.style.background = `hsl(${(index * 360) / SWATCHES} 60% 40%)`;
    return element("swatches").appendChild(swatch);
  });
}

/** Has WebGL draw one look. @param {WebGLRenderingContext} gl @param {number} look */
export function drawLook(gl, look) {
  gl.clearColor(look / LOOKS, 0.4, 1 - look / LOOKS, 1);
  gl.clear(gl.COLOR_BUFFER_BIT);
}

/** Adds a canvas to the row of looks. @param {number} count How many it is to show. */
export const addThumbnails = (count) =>
  element("looks").appendChild(Object.assign(document.createElement("canvas"), { width: count * LOOK_WIDTH, height: 20 }));
