// The element that shows the pictures, and the way back from an element to pixels.

/** As a canvas has. */
const DEFAULT_SIZE = { width: 300, height: 150 };

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {((file: Blob) => Promise<void>) | null} null if it has another kind of context
 */
function painterFor(canvas) {
  const context = canvas.getContext("2d");
  return context && (async (file) => {
    const bitmap = await createImageBitmap(file);
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    bitmap.close();
  });
}

/**
 * @param {HTMLImageElement} image
 * @returns {(file: Blob) => Promise<void>}
 */
function loaderFor(image) {
  return async (file) => {
    const last = image.src;
    image.src = URL.createObjectURL(file);
    await image.decode();
    URL.revokeObjectURL(last);
  };
}

/** @param {HTMLCanvasElement | HTMLImageElement} element */
export function screenOf(element) {
  const show = element instanceof HTMLCanvasElement ? painterFor(element) : loaderFor(element);
  return {
    isTaken: !show,
    /** @param {Blob} file */
    show: async (file) => show?.(file),
    /** @param {Event} event */
    fire: (event) => element.dispatchEvent(event),

    /** An image's properties follow its style, so its attributes are what count. */
    size: () => (element instanceof HTMLCanvasElement ? [element.width, element.height]
      : Object.entries(DEFAULT_SIZE).map(([name, usual]) => Math.abs(parseInt(element.getAttribute(name) ?? "")) || usual)),

    /** The nearest opaque colour behind it. */
    background() {
      for (let at = /** @type {Element | null} */ (element); at; at = at.parentElement) {
        const color = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(getComputedStyle(at).backgroundColor);
        if (color) return Uint8Array.from(color.slice(1), Number);
      }
      return Uint8Array.of(255, 255, 255);
    },
  };
}

/**
 * @param {any} source what `texImage2D` takes
 * @returns {ImageData | null} null if it has not loaded
 */
export function pixelsOf(source) {
  if (source instanceof ImageData) return source;
  const [width, height] = [source.naturalWidth ?? source.videoWidth ?? source.width, source.naturalHeight ?? source.videoHeight ?? source.height];
  if (width === 0 || height === 0) return null;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.drawImage(source, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}
