// Scopes and jumps: closures in loops, uses before `let`, switch, labels, `finally` and generators.
/* global TOPICS */
"use strict";

/** The statements that can stand at one depth of loops. `self` is their own rule. */
function statements(self, ...others) {
  return [
    "@simple",
    "@simple",
    `${self} ${self}`,
    `if (@condition) { ${self} } else { ${self} }`,
    `{ let x = n++; ${self} }`,
    `{ attempt(() => x); const x = n++; ${self} }`,
    `try { ${self} ${self} } catch (x) { log('caught', x); ${self} }`,
    `try { ${self} ${self} } finally { log('finally'); ${self} }`,
    `try { ${self} } catch { ${self} } finally { ${self} }`,
    `switch (n++ % 4) { case 0: log('zero'); case 1: ${self} break; default: log('default'); case 2: ${self} }`,
    `switch (n++ % 3) { case 0: let y = n; case 1: try { log(y); } catch (error) { log(error); } default: ${self} }`,
    "if (@condition) @leave",
    ...others,
  ];
}

/** Every kind of loop. None runs more than three times, whatever its body does to `x` and `n`. */
function loops(label, body) {
  return [
    `${label}: for (let i = 0; i < 3; i++) { kept.push(() => i); ${body} ${body} }`,
    `${label}: for (let i = 0, x = n; kept.push(() => x), i < 2; i++, x++) { ${body} ${body} }`,
    `${label}: for (let x of counted(2)) { ${body} ${body} }`,
    `${label}: for (const x of source()) { ${body} ${body} }`,
    `${label}: for (let x in { p: 1, q: 2 }) { ${body} ${body} }`,
    `{ let left = 2; ${label}: while (left--) { let x = left; ${body} ${body} } }`,
    `{ let left = 2; ${label}: do { ${body} ${body} } while (--left); }`,
    `{ let once = true; ${label}: for (; once; ) { once = false; ${body} } }`,
  ];
}

const STATEMENT_PRELUDE = `
const kept = [];
function counted(left) {
  return { [Symbol.iterator]() { return this; }, next: () => ({ done: left-- <= 0, value: left }), return: () => log({}, 'closed') };
}
function* source() { try { yield 1; yield 2; } finally { log('source ended'); } }`;

const STATEMENT_RULES = {
  condition: ["n % 2", "n++ % 3", "n > 3", "x < 2", "true"],
  simple: ["log(n++, x);", "kept.push(() => x);", "kept.push(() => n++);", "x++;", "var v = log(v) ?? n;", "var [w] = counted(2);"],
  leave: ["return n;", "return log(x);", "throw n;", "null.key;"],
  outside: statements("@outside", "@outerLoop", "@outerLoop", "@outerLoop"),
  outerLoop: loops("outer", "@inOuter"),
  inOuter: statements("@inOuter", "@innerLoop", "@innerLoop", "@outerJump", "if (@condition) @outerJump"),
  outerJump: ["break;", "continue;", "break outer;", "continue outer;"],
  innerLoop: loops("inner", "@inInner"),
  inInner: statements("@inInner", "@innerJump", "if (@condition) @innerJump", "if (@condition) @innerJump"),
  innerJump: ["break inner;", "continue inner;", "@outerJump", "@outerJump"],
};

TOPICS.statements = {
  depthLimit: 7,
  rules: {
    ...STATEMENT_RULES,
    program: [`${STATEMENT_PRELUDE}
function run(n) {
  let x = 0;
  block: {
    try { @outside if (@condition) break block; @outside } finally { log('left'); }
    @outerLoop
  }
  @outside
}
attempt(run, 0); attempt(run, 1); attempt(run, 2);
kept.slice(0, 40).forEach((closure) => attempt(closure));`],
  },
};

TOPICS.generators = {
  depthLimit: 7,
  rules: {
    ...STATEMENT_RULES,
    simple: [
      "log(yield n++);",
      "n = n + (yield x);",
      "log(n, yield n++, n);",
      "log(yield* source());",
      "yield* counted(1);",
      "var [w = yield 'default'] = [];",
      "attempt(() => running.next());",
      ...STATEMENT_RULES.simple,
    ],
    resume: ["next(@digit)", "next(@digit)", "next(@digit)", "next(@digit)", "return(@digit)", "throw(@digit)"],
    step: ["  attempt(() => running.@resume);"],
    program: [`${STATEMENT_PRELUDE}
function* run(n) {
  let x = 0;
  try { @outside @outside } finally { @outside }
  @outerLoop
}
let running;
for (const start of [0, 1, 2]) {
  running = run(start);
  for (let i = 0; i <= start * 2; i++) attempt(() => running.next(i));
@step*5
}
kept.slice(0, 40).forEach((closure) => attempt(closure));`],
  },
};
