// Global variables and the built-in prototypes, as properties come and go on them.
/* global TOPICS, words */
"use strict";

TOPICS.globals = {
  rules: {
    program: [`
try {
@rounds
} finally {
  for (const o of [globalThis, Object.prototype, Array.prototype, String.prototype, Number.prototype]) {
    delete o.alpha;
    delete o.beta;
  }
  delete Array.prototype[1];
  Array.prototype.length = 0;
}`],
    name: words("alpha alpha alpha beta"),
    subject: words("globalThis ({}) [0,,2] 'text' 5"),
    target: words("globalThis globalThis globalThis Object.prototype Array.prototype String.prototype Number.prototype"),
    // All of these can be deleted again.
    descriptor: [
      "{ value: v, writable: @boolean, configurable: true }",
      "{ get() { return 'got@digit'; }, configurable: true }",
      "{ get() { return 'got@digit'; }, set(v) { log('set', v); }, configurable: true }",
    ],
    assignment: ["alpha = v", "alpha += 1", "alpha++"],
    probe: [
      "return @name",
      "return typeof @name",
      // In strict code V8 can refuse to assign to a global that is inherited from Object.prototype.
      "if (Object.hasOwn(globalThis, 'alpha')) return @assignment",
      "if (Object.hasOwn(globalThis, 'alpha')) return @assignment",
      "return o.@name",
      "return o[1]",
      "o.@name = v; return o.@name",
      "return (0, eval)('@name')",
    ],
    change: [
      "o.@name = v",
      "return delete o.@name",
      "return delete o.@name",
      "Object.defineProperty(o, '@name', @descriptor)",
      "Object.defineProperty(o, '@name', @descriptor)",
      "(0, eval)('var @name = @digit')",
      "Array.prototype[1] = v",
    ],
  },
};
