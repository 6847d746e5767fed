/** What `mod.rs` gives each file of the library. */
interface Host {
  /** A value of CSS's `transform` as 16 numbers, column after column. */
  parseTransform(text: string): number[] | null;
  queueTask(task: () => void): void;
  /** Has `observer` called in each frame from now on, before that is painted. */
  observeFrames(observer: () => void): void;
  /** Tells the user of a standard API that the page has looked for in vain. */
  noteMissing(name: string): void;
  /** Has the members that `apis.txt` lists under `name` noted, when `object` or an heir of it lacks them. */
  watch(name: string, object: object): void;
  /** Null if `tag` is malformed. */
  canonicalLocale(tag: string): string | null;
  /** The offsets at which `text` divides into graphemes, words or sentences, with both of its ends. */
  findBoundaries(text: string, granularity: string): number[];
  warn(text: string): void;
  /** What another file of the library returns. It is compiled now, unless that has been done. */
  require<Name extends keyof LibraryFiles>(name: Name): LibraryFiles[Name];
  /** `label` names an encoding for text. */
  readBlob(blob: Blob, format: BlobFormat, label?: string): string | ArrayBuffer;
  /** These three are `compression.rs`. */
  createCodec(format: string, packs: boolean): object;
  runCodec(codec: object, chunk: unknown, packs: boolean): Uint8Array[];
  finishCodec(codec: object): Uint8Array[];
  sockets(): SocketHost;
  animations(): AnimationHost;
  /** What `wasm/mod.rs` gives. */
  webAssembly(): Pick<typeof WebAssembly, "validate" | "Module" | "Instance" | "Memory" | "Table" | "Global">;
  storage(): StorageHost;
  svg(): SvgHost;
  /** Starts the GPU process if need be. Null without an adapter. */
  openGpu(): GpuHost | null;
}

/** What follows `readAs` in the name of a method of `FileReader`. */
type BlobFormat = "ArrayBuffer" | "BinaryString" | "DataURL" | "Text";

/** What `html/storage.rs` gives. `area` is `localStorage` or `sessionStorage`. */
interface StorageHost {
  /** Throws if the document's origin may have none. */
  check(area: string): void;
  length(area: string): number;
  key(area: string, index: number): string | null;
  get(area: string, key: unknown): string | null;
  /** Null removes the item. */
  set(area: string, key: unknown, value: string | null): void;
  clear(area: string): void;
}

/** What `websocket.rs` gives. */
interface SocketHost {
  /** `listener` hears of `open`, `message` with its data, and `error`, or `close` with its reason and code. */
  open(url: string, listener: (type: string, data: any, code?: number) => void): number;
  send(id: number, data: unknown): void;
  close(id: number, code: number, reason: string): void;
}

/** Frees an object in the GPU process when it is collected. */
interface GpuHandle {
  id: number;
  /** Tells the collectors that the object no longer holds any memory. */
  discount(): void;
}

/** What `webgpu/mod.rs` gives. Commands, questions and answers are those of `protocol/src/gpu/compute.rs`. */
interface GpuHost {
  name: string;
  isSoftware: boolean;
  createHandle(bytes: number): GpuHandle;
  send(json: string): void;
  ask(json: string): string;
  /** Puts a fence behind the commands so far, and gives its number. */
  insertFence(): number;
  /** Calls `task` in a task of its own, once the GPU has passed the fence. */
  whenPassed(fence: number, task: () => void): void;
  upload(id: number, offset: number, data: Uint8Array, isMapped: boolean): void;
  download(id: number, offset: number, to: Uint8Array): void;
  /** False if the rectangle is not all in the image. */
  copyImage(image: unknown, x: number, y: number, width: number, height: number, id: number, toX: number, toY: number,
    flips: boolean, premultiplies: boolean): boolean;
  detach(buffer: ArrayBuffer): void;
}

/** What `motion/timing.rs` calls `Timing`. A member that is left out has its default. */
interface EngineTiming {
  startTime: number | null;
  holdTime: number | null;
  playbackRate: number;
  delay: number;
  endDelay: number;
  duration: number;
  iterations: number;
  iterationStart: number;
  direction: string;
  fill: string;
  easing: string;
}

/** A keyframe that has been read. `key` is how script spells a property. */
interface ParsedKeyframe {
  offset: number | null;
  computedOffset: number;
  easing: string;
  composite: string;
  values: { key: string; property: string; text: string; longhands: string[] }[];
}

/** What an `AnimationEffect` holds. */
interface EffectState {
  target: Element | null;
  /** Such as `::before`. */
  pseudoElement: string | null;
  composite: string;
  keyframes: ParsedKeyframe[];
  timing: Omit<EngineTiming, "startTime" | "holdTime" | "playbackRate" | "duration"> & { duration: number | "auto" };
  /** The animation that plays it. */
  owner: { currentTime: number | null; playbackRate: number; effectChanged(): void; setEffect(effect: null): void } | null;
}

/** What `animations.rs` gives. A `pseudo` is empty for the element itself. */
interface AnimationHost {
  /** The time of the document's timeline, which stands still during a task. */
  now(): number;
  /** What that was when the document was made. */
  timeOrigin(): number;
  newId(): number;
  /** `update` gets the elements whose CSS animations have changed. Promises settle before `dispatch` is called. */
  setFrameSteps(update: (changed: Element[]) => void, dispatch: () => void): void;
  /** Has those called in the first frame at or after `time`. */
  setDeadline(time: number): void;
  canonicalEasing(text: string): string | null;
  propertyNames(): string[];
  /** The value as CSS would write it, and then the longhands that it sets. Null if it is invalid. */
  parseValue(property: string, value: string): string[] | null;
  /** At its hold time: its progress, its iteration, and 1 if it is playing or has yet to. */
  sample(timing: EngineTiming): [number | null, number, number];
  setKeyframes(element: Element, pseudo: string, id: number, keyframes: ParsedKeyframe[] | null): void;
  setTiming(element: Element, pseudo: string, id: number, timing: EngineTiming): void;
  updateStyle(): void;
  /** In tree order. */
  animatedElements(root: Node): Element[];
  cssAnimations(element: Element): (Omit<EngineTiming, "easing"> & { id: number; pseudoElement: string | null; isTransition: boolean; name: string })[];
  /** The properties that an animation sets, with their values now. Null if the element is not shown. */
  animatedValues(element: Element, id: number): [string, string][] | null;
}

interface LibraryFiles {
  "keyframe_effect.js": any;
  "playback.js": any;
}
