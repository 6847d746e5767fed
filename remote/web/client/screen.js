// The element that shows the pictures, and the way back from an element to pixels.

/** As a canvas has. */
const DEFAULT_SIZE = { width: 300, height: 150 };

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {((file?: Blob) => Promise<void>) | null} null if it has another kind of context
 */
function painterFor(canvas) {
  const context = canvas.getContext("2d");
  /** @type {ImageBitmap | undefined} */
  let last;
  return context && (async (file) => {
    const bitmap = file ? await createImageBitmap(file) : last;
    if (bitmap !== last) last?.close();
    last = bitmap;
    context.clearRect(0, 0, canvas.width, canvas.height);
    if (bitmap) context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  });
}

/**
 * @param {HTMLImageElement} image
 * @returns {(file?: Blob) => Promise<void>}
 */
function loaderFor(image) {
  return async (file) => {
    if (!file) return;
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
    /** @param {Blob} [file] without one, the last again */
    show: async (file) => show?.(file),
    /** @param {Event} event */
    fire: (event) => element.dispatchEvent(event),

    /**
     * Has `listener` called after the width or the height has been set, with whether that changed them.
     * @param {(hasChanged: boolean) => void} listener
     */
    watchSize(listener) {
      /** @param {MutationRecord[]} records */
      const tell = (records) => records.length && listener(records.some(({ attributeName, oldValue }) => oldValue !== element.getAttribute(String(attributeName))));
      const observer = new MutationObserver(tell);
      observer.observe(element, { attributeFilter: ["width", "height"], attributeOldValue: true });
      return { check: () => tell(observer.takeRecords()), stop: () => observer.disconnect() };
    },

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
