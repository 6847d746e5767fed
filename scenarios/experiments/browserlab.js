// The helper that experiment pages load as /browserlab.js. It works in any browser.
"use strict";

Object.assign(window, (() => {
  const params = new URLSearchParams(location.search);

  /**
   * Calls `operation` up to `calls` times, stopping early once `budgetMs` is spent.
   * @param {() => unknown} operation
   * @param {number} calls
   * @param {number} budgetMs
   * @returns {number} how many calls were made, which is at least one
   */
  function warmUp(operation, calls, budgetMs) {
    const deadline = performance.now() + budgetMs;
    let made = 0;
    do {
      operation();
      made++;
    } while (made < calls && performance.now() < deadline);
    return made;
  }

  /**
   * Times one run. The time stamps tell the lab which part of the trace belongs to it.
   * @param {() => unknown} operation
   * @param {number} calls
   * @returns {number} milliseconds per call
   */
  function timeRun(operation, calls) {
    console.timeStamp("run-start");
    const start = performance.now();
    for (let call = 0; call < calls; call++) operation();
    const elapsed = performance.now() - start;
    console.timeStamp(`run-end ${calls}`);
    return elapsed / calls;
  }

  const browserlab = {
    /** The parameters of this point, with the protocol's `runs`, `calls` and `run_ms`. */
    params,

    /**
     * The operation that was measured last. The lab calls it once more to see where it runs.
     * @type {(() => unknown) | undefined}
     */
    operation: undefined,

    /**
     * Loads the experiment's picture.
     * @returns {Promise<HTMLImageElement>}
     */
    picture() {
      return new Promise((resolve, reject) => {
        const image = new Image();
        image.onload = () => resolve(image);
        image.onerror = () => reject(new Error("no picture: add a [picture] table or pass --image"));
        image.src = "/picture";
      });
    },

    /**
     * Gives the page a button for each of `actions`. What one returns is shown below them.
     * @param {Record<string, () => unknown>} actions
     */
    buttons(actions) {
      const status = document.createElement("p");
      for (const [name, action] of Object.entries(actions)) {
        const button = Object.assign(document.createElement("button"), { textContent: name });
        button.addEventListener("click", async () => { status.textContent = String(await action() ?? ""); });
        document.body.append(button);
      }
      document.body.append(status);
    },

    /**
     * Warms `operation` up, times it as the protocol says, and reports to the lab.
     * @param {() => unknown} operation
     * @returns {Promise<void>}
     */
    async measure(operation) {
      browserlab.operation = operation;
      const [runs, most, runMs] = ["runs", "calls", "run_ms"].map((name) => Number(params.get(name)));
      // The first call pays for whatever the page has put off, so it says nothing about pace.
      operation();
      const calls = warmUp(operation, most, runMs || Infinity);
      for (let run = 0; run < runs; run++) {
        await new Promise((resolve) => setTimeout(resolve));
        console.log(`SAMPLE ${timeRun(operation, calls)}`);
      }
      console.log("DONE");
    },

    /**
     * Calls `step` once in each frame, and marks runs of `calls` frames for `measure = "spans"`.
     * @param {(frame: number) => void} step gets the number of the frame, from 0
     * @returns {Promise<void>}
     */
    async frames(step) {
      const [runs, calls] = ["runs", "calls"].map((name) => Number(params.get(name)));
      let frame = 0;
      /** @param {number} count */
      const play = async (count) => {
        for (let played = 0; played < count; played++) {
          step(frame++);
          await new Promise(requestAnimationFrame);
        }
      };
      // The first frames draw the whole page.
      await play(4);
      for (let run = 0; run < runs; run++) {
        console.timeStamp("run-start");
        await play(calls);
        console.timeStamp(`run-end ${calls}`);
      }
      console.log("DONE");
    },
  };
  return { browserlab };
})());
