/** What `mod.rs` gives each file of the library. */
interface Host {
  /** A value of CSS's `transform` as 16 numbers, column after column. */
  parseTransform(text: string): number[] | null;
  queueTask(task: () => void): void;
  /** Has `observer` called in each frame from now on, before that is painted. */
  observeFrames(observer: () => void): void;
  /** Tells the user of a standard API that the page has looked for in vain. */
  noteMissing(name: string): void;
}
