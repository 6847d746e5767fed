// Runs in each frame and worker before the page's own script, and notes in the trace what Chromium
// leaves out: which canvas a call was for, and from which line. `trace/src/chromium/notes.rs` reads that.
//
// The page must not be able to tell. So each wrapper is a proxy of the browser's own function, which it
// calls first and with the same arguments. Nothing of the page's is kept alive or added to.

// A constant is no property of the global object.
// eslint-disable-next-line no-unused-vars
const browserlabProbe = (() => {
  /** A readback takes longer. The clock may tick only every 0.1 ms. */
  const SLOW_MS = 0.09;
  /** So many draws of a canvas are timed at first, and again after each slow one. */
  const TIMED_DRAWS = 16;
  /** Beside making an `ImageData` of this size, a note costs little. */
  const LARGE_BYTES = 1 << 18;
  /** So many 2D canvases are checked at the end. */
  const MAX_CHECKED = 100;
  /** A stack has up to six frames of this script on top. */
  const DEEPEST_CALLER = 10;
  /** A `data:` URL may be as long as a file. */
  const MAX_URL = 200;

  // The page may replace any of these.
  const { apply, defineProperty, deleteProperty, getOwnPropertyDescriptor } = Reflect;
  const { stringify } = JSON;
  const { Error, WeakRef, OffscreenCanvas, Promise, Proxy } = globalThis;
  const timeStamp = console.timeStamp.bind(console);
  const now = performance.now.bind(performance);
  const { drawImage, getImageData } = OffscreenCanvasRenderingContext2D.prototype;
  const { getContext } = OffscreenCanvas.prototype;

  /** @typedef {HTMLCanvasElement | OffscreenCanvas} Canvas */
  /** @typedef {{ id: number, drawsToTime: number, isHinted?: boolean, src?: string, lookedAt?: number }} Known Only an image has the last two. */
  /** @type {WeakMap<object, Known>} By canvas, by context, by the extension that releases one, and by image. */
  const known = Object.assign(new WeakMap(), { get: WeakMap.prototype.get, set: WeakMap.prototype.set });
  /** @type {[number, WeakRef<CanvasRenderingContext2D>][]} */
  const toCheck = [];
  // Frames that share a thread must not share numbers.
  let lastId = Math.floor(Math.random() * 2 ** 32) * 2 ** 20;

  /** `samples.rs` knows this script by the name of this function. @param {string} note @param {object} [details] */
  const write = function browserlabNote(note, details) {
    timeStamp(`browserlab ${stringify({ __proto__: null, note, ...details })}`);
  };

  const registry = new FinalizationRegistry((/** @type {number | (() => void)} */ held) =>
    typeof held === "number" ? write("collected", { canvas: held }) : held(),
  );

  /**
   * Does `work` while `Error` has this `value` for `key`, whatever the page has there.
   * @template T @param {string} key @param {unknown} value @param {() => T} work
   */
  function withError(key, value, work) {
    const theirs = getOwnPropertyDescriptor(Error, key);
    if (!defineProperty(Error, key, { value, configurable: true })) return null;
    const result = work();
    if (theirs) defineProperty(Error, key, theirs);
    else deleteProperty(Error, key);
    return result;
  }

  /** The innermost place in a file of the page's. */
  function caller() {
    /** @param {unknown} _ @param {any[]} sites */
    const pick = (_, sites) => {
      for (let index = 0; index < sites.length; index++) {
        const url = sites[index].getFileName();
        if (url) return { __proto__: null, url, line: sites[index].getLineNumber(), column: sites[index].getColumnNumber() };
      }
      return null;
    };
    return withError("stackTraceLimit", DEEPEST_CALLER, () => withError("prepareStackTrace", pick, () => new Error().stack));
  }

  /**
   * The browser's own getter or method of one of the `classes`, whatever a subclass or the page has put over it.
   * @param {string[]} classes @param {string} name @returns {(self: object) => any}
   */
  function ownReader(classes, name) {
    const found = classes.map((one) => getOwnPropertyDescriptor(Reflect.get(globalThis, one)?.prototype ?? {}, name));
    return (self) => {
      for (let index = 0; index < found.length; index++) {
        try {
          return apply(found[index]?.get ?? found[index]?.value, self, []);
        } catch {
          // It is of another class.
        }
      }
    };
  }

  const CANVASES = ["HTMLCanvasElement", "OffscreenCanvas"];
  const CONTEXTS_2D = ["CanvasRenderingContext2D", "OffscreenCanvasRenderingContext2D"];
  const CONTEXTS_WEBGL = ["WebGLRenderingContext", "WebGL2RenderingContext"];
  const [widthOf, heightOf] = ["width", "height"].map((side) => ownReader(CANVASES, side));
  const [dataWidthOf, dataHeightOf] = ["width", "height"].map((side) => ownReader(["ImageData"], side));
  const idOf = ownReader(["Element"], "id");
  const srcOf = ownReader(["HTMLImageElement"], "currentSrc");
  const attributesOf = ownReader(CONTEXTS_2D, "getContextAttributes");

  /** @param {Canvas} canvas */
  function label(canvas) {
    const id = idOf(canvas);
    const name = id === undefined ? "OffscreenCanvas" : `canvas${id && `#${id}`}`;
    return { __proto__: null, name, width: widthOf(canvas), height: heightOf(canvas) };
  }

  /**
   * Wraps each of the `methods` of each of the `classes` that this realm has.
   * @param {string[]} classes @param {string[]} methods
   * @param {(method: Function, self: any, args: any[]) => unknown} wrapper
   */
  function wrap(classes, methods, wrapper) {
    for (const prototype of classes.map((name) => Reflect.get(globalThis, name)?.prototype)) {
      methods.filter((name) => prototype?.[name]).forEach((name) => wrapOne(prototype, name, wrapper));
    }
  }

  /** @param {any} owner @param {string} name @param {(method: Function, self: any, args: any[]) => unknown} wrapper */
  function wrapOne(owner, name, wrapper) {
    defineProperty(owner, name, { value: new Proxy(owner[name], /** @type {object} */ ({ __proto__: null, apply: wrapper })) });
  }

  /** @param {Function} method @param {object} self @param {unknown[]} args */
  function read(method, self, args) {
    const start = now();
    const result = apply(method, self, args);
    if (now() - start > SLOW_MS) write("read", { canvas: known.get(self)?.id ?? 0, caller: caller() });
    return result;
  }

  /** @param {ImageData} image */
  function noteIfLarge(image) {
    const bytes = dataWidthOf(image) * dataHeightOf(image) * 4;
    if (bytes >= LARGE_BYTES) write("allocated", { bytes, caller: caller() });
    return image;
  }

  wrap(CANVASES, ["getContext"], (method, canvas, args) => {
    const start = now();
    const context = apply(method, canvas, args);
    if (!context || known.get(canvas)) return context;
    const ms = now() - start;
    const id = ++lastId;
    const kind = typeof args[0] === "string" ? args[0] : "unknown";
    const isHinted = kind === "2d" && attributesOf(context)?.willReadFrequently === true;
    const record = { id, drawsToTime: TIMED_DRAWS, isHinted };
    known.set(canvas, record).set(context, record);
    registry.register(context, id);
    // A weak reference holds on to its target until the task ends, which would keep a WebGL context in its slot.
    if (kind === "2d" && toCheck.length < MAX_CHECKED) toCheck[toCheck.length] = [id, new WeakRef(context)];
    write("made", { canvas: id, context: kind, hinted: isHinted, label: label(canvas), ms, caller: caller() });
    return context;
  });

  wrap(CANVASES, ["toDataURL", "toBlob", "convertToBlob"], read);
  wrap(CONTEXTS_WEBGL, ["readPixels"], read);
  wrap(CONTEXTS_2D, ["getImageData"], (method, context, args) => noteIfLarge(read(method, context, args)));
  wrap(CONTEXTS_2D, ["createImageData"], (method, context, args) => noteIfLarge(apply(method, context, args)));

  /** It counts on whenever script has returned, and an image can only then come to show another file. */
  let run = 0;
  let isRunEnding = false;
  const ImageElement = globalThis.HTMLImageElement;

  async function endRun() {
    isRunEnding = true;
    await undefined;
    isRunEnding = false;
    run++;
  }

  /** @param {HTMLImageElement} image @param {Known} record */
  function lookAtImage(image, record) {
    if (!isRunEnding) endRun();
    record.lookedAt = run;
    if (record.src === srcOf(image)) return;
    record.src = srcOf(image);
    write("drew", { url: record.src?.slice(0, MAX_URL), caller: caller() });
  }

  // A frame may call this thousands of times, so most calls get no further than one look-up.
  wrap(CONTEXTS_2D, ["drawImage"], (method, context, args) => {
    const source = args[0];
    const record = known.get(source);
    const start = record?.drawsToTime ? now() : 0;
    apply(method, context, args);
    if (!record) {
      if (!ImageElement || !(source instanceof ImageElement)) return;
      const added = { id: 0, drawsToTime: 0 };
      known.set(source, added);
      lookAtImage(source, added);
    } else if (record.drawsToTime) {
      const wasSlow = now() - start > SLOW_MS;
      record.drawsToTime = wasSlow ? TIMED_DRAWS : record.drawsToTime - 1;
      if (wasSlow) write("read", { canvas: record.id, caller: caller() });
      if (!record.isHinted && known.get(context)?.isHinted) write("fed", { caller: caller() });
    } else if (record.id === 0 && record.lookedAt !== run) {
      lookAtImage(source, record);
    }
  });

  wrap(CONTEXTS_2D, ["createPattern"], (method, context, args) => {
    const pattern = apply(method, context, args);
    const isImage = ImageElement && args[0] instanceof ImageElement;
    if (isImage) write("patterned", { url: srcOf(args[0]).slice(0, MAX_URL), caller: caller() });
    return pattern;
  });

  let isReleaseWrapped = false;
  wrap(CONTEXTS_WEBGL, ["getExtension"], (method, context, args) => {
    const extension = apply(method, context, args);
    const record = known.get(context);
    if (record && extension?.loseContext) {
      known.set(extension, record);
      // Its class has no global name, so this is the first chance.
      if (!isReleaseWrapped) wrapOne(Reflect.getPrototypeOf(extension), "loseContext", release);
      isReleaseWrapped = true;
    }
    return extension;
  });

  /** @param {Function} method @param {object} extension @param {unknown[]} args */
  function release(method, extension, args) {
    apply(method, extension, args);
    write("released", { canvas: known.get(extension)?.id ?? 0 });
  }

  /** @type {Promise<void> | undefined} */
  let collected;

  // Once the page is over, `census.rs` calls these in order, with a full collection before the last.
  return {
    end: () => write("ended"),

    /** Draws each canvas on one in software, which takes a readback if it is on the GPU. */
    check() {
      for (const [id, reference] of toCheck) {
        const context = reference.deref();
        if (!context || !widthOf(context.canvas) || !heightOf(context.canvas)) continue;
        // A blank canvas has no pixels anywhere. It gets them for a drawing that changes nothing.
        context.save();
        Object.assign(context, { globalAlpha: 0, globalCompositeOperation: "source-over", filter: "none" }).fillRect(0, 0, 1, 1);
        context.restore();
        const { canvas } = context;
        const scratch = apply(getContext, new OffscreenCanvas(1, 1), ["2d", { willReadFrequently: true }]);
        write("checking", { canvas: id, label: label(canvas) });
        try {
          apply(drawImage, scratch, [canvas, 0, 0]);
          apply(getImageData, scratch, [0, 0, 1, 1]);
        } catch {
          // A tainted canvas has been read back by then.
        }
        write("checked");
      }
      // When this object has been reported, so have all that died with it.
      collected = new Promise((resolve) => registry.register({}, resolve));
    },

    /** @param {number | null} bytes What the thread's buffers hold, unless another of its realms has said so. */
    async finish(bytes) {
      await collected;
      if (bytes !== null) write("kept", { bytes });
    },
  };
})();
