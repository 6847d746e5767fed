const fail = () => { throw new Error(); }, failDeeper = () => Math.max(1, 2, fail());

check("a return waits for its finally", () => {
  let value = "kept";
  try {
    return value;
  } finally {
    value = "changed";
    try { Math.max(8, 9, failDeeper()); } catch { /* Only its leftovers matter. */ }
  }
}, "kept");
check("a return that a break cancels", () => {
  try {
    return "outer";
  } finally {
    do { try { return "inner"; } finally { break; } } while (false);
  }
}, "outer");
check("a built-in function catches inside an argument", () => Array.of(1, new Promise(() => failDeeper()).catch(() => {}) && 2, 3), [1, 2, 3]);
check("catching many times takes no stack", () => {
  const wide = new Function("fail", `for (let i = 0; i < 6000; i++) try { Math.max(${"0,".repeat(1000)} fail()) } catch (e) { if (e.name !== "Error") return e.name }`);
  return wide(fail);
}, undefined);

check("an exception outlives its finally's catch", () => thrown(() => {
  try { fail(); } catch { null.x; } finally { try { fail(); } catch { /* Another one. */ } }
}), "TypeError");
check("a return through two finally blocks", () => (function (n) {
  try { try { return n; } finally { if (n > 5) return 9; } } finally { n = 0; }
})(1), 1);

/** An endless iterable, which logs when it is closed. */
const closing = (log, close = () => ({})) => ({ [Symbol.iterator]: () => ({ next: () => ({}), return: () => (log.push("closed"), close()) }) });
/** What an outer loop goes through while `inner` runs in it. */
const around = (inner) => new Function("closing", "fail", `const log = [];
  for (const item of [1, 2]) { ${inner}; if (log.push(item) > 9) break; } return log`)(closing, fail);

check("a labelled break", () => around("out: for (const a of closing(log)) for (const b in [0, 0]) break out"), ["closed", 1, "closed", 2]);
check("an exception out of for-in", () => around("try { for (const key in [0, 0]) fail() } catch {}"), [1, 2]);
check("closing fails on the way out", () => around("try { out: for (;;) for (const a of closing(log, fail)) try { continue out } catch { log.push('inner') } } catch {}"), ["closed", 1, "closed", 2]);
check("two labels on one loop", () => around("a: b: for (const x of [7, 8]) { if (log.push(x) < 9) continue a }"), [7, 8, 1, 7, 8, 2]);
check("a generator that is told to return", () => [function* (log) { for (const a of closing(log)) yield a; }, function* (log) {
  for (const a of closing(log)) try { yield* [a]; } finally { log.push("finally"); }
}].map((generate) => {
  const log = [], generator = generate(log);
  generator.next();
  return [generator.return(5).value, ...log];
}), [[5, "closed"], [5, "finally", "closed"]]);
check("an iterator that throws in a pattern leaves the loop's alone", () => {
  const failing = (next) => ({ [Symbol.iterator]: () => ({ next }) });
  const sources = [failing(() => { throw 1; }), failing(() => ({ get value() { throw 2; } })), [3]];
  const seen = [];
  for (const source of sources) {
    try { const [first] = source; seen.push(first); } catch (error) { seen.push(-error); }
  }
  return seen;
}, [-1, -2, 3]);
check("a generator's return that a break cancels", () => {
  function* numbers(leave) { for (;;) try { yield 1; } finally { if (leave) break; } }
  const iterator = numbers(true);
  return [iterator.next().value, iterator.return(9).value];
}, [1, undefined]);
