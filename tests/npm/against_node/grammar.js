// Writes a program from a grammar. Each file in `topics/` adds one grammar to `TOPICS`.
//
// A grammar gives each rule a list of texts to choose from, and starts at the rule `program`. In a text:
//
//   @rule     is replaced by one of that rule's texts
//   @rule*5   by five of them, a line each
//   @@rule    by the same one throughout the program
//
// Deep in a program only a rule's first text is chosen, so that one must not lead back to the rule.
//
// A program may do only what the language defines exactly and V8 does as defined. Each of its loops
// has a bound, and it puts back whatever it changes in the built-in objects.
/* global Random */
/* exported TOPICS, words, writeProgram */
"use strict";

const TOPICS = {};

const words = (text) => text.trim().split(/\s+/);

/** The rules that every grammar has. */
const COMMON_RULES = {
  mode: ["", "'use strict';"],
  boolean: words("true true false"),
  digit: words("0 1 2 3 4 5 6 7 8 9"),
  number: words(`1 0 (-0) (-1) 2 3 7 (-7) 31 32 33 255 256 0.5 (-1.5) 2.5 65536 46341 1073741824 2147483647
    2147483648 (-2147483648) (-2147483649) 4294967295 4294967296 9007199254740991 1e21 NaN Infinity (-Infinity)`),
  value: words("@digit @digit @digit @number @number 's' '' '4' 'é' true null undefined"),
  descriptor: [
    "{ value: @value, writable: @boolean, enumerable: @boolean, configurable: true }",
    "{ value: @value, writable: true, enumerable: true, configurable: @boolean }",
    "{ value: @value }",
    "{ writable: false }",
    "{ enumerable: false }",
    "{ get() { return 'got@digit' + typeof this; }, configurable: true }",
    "{ set(v) { log('set@digit', v); }, configurable: true }",
    "{ get() { return 'got@digit'; }, set(v) { log('set@digit', v); }, enumerable: true, configurable: true }",
    "{ get: undefined, configurable: true }",
  ],
  lock: words("Object.freeze Object.seal Object.preventExtensions"),

  // What tests an inline cache. The same few functions run again and again, on the same few objects,
  // with one change between the rounds. A grammar that uses this has the rules `probe` and `change`,
  // which are code about an object `o` and a value `v`, and `subject` and `target`, which name objects.
  rounds: [`
const probes = [
@probeFunction*5
];
const changes = [
@changeFunction*6
];
const subjects = [@subject, @subject];
function probeAll(v) {
  for (const o of subjects) for (const probe of probes) attempt(probe, o, v);
}
probeAll(1);
probeAll(2);
@round*10
log(...subjects);`],
  probeFunction: ["  (o, v) => { @probe; },"],
  changeFunction: ["  (o, v) => { @change; },"],
  round: ["attempt(changes[@digit % changes.length], @target, @value); probeAll(@value);"],
};

/** `depthLimit` is how many rules may be open at once before only first texts are chosen. */
function writeProgram({ rules: ownRules, depthLimit = 12 }, seed) {
  const rules = { ...COMMON_RULES, ...ownRules };
  const random = new Random(seed);
  const chosenOnce = new Map();

  function expand(name, depth) {
    if (!rules[name]) throw new Error(`there is no rule ${name}`);
    const text = depth < depthLimit ? random.pick(rules[name]) : rules[name][0];
    return text.replace(/(@@?)([a-zA-Z]+)(?:\*(\d+))?/g, (_, sign, inner, count = 1) => {
      if (sign === "@") return Array.from({ length: Number(count) }, () => expand(inner, depth + 1)).join("\n");
      if (!chosenOnce.has(inner)) chosenOnce.set(inner, expand(inner, 0));
      return chosenOnce.get(inner);
    });
  }

  return `${expand("mode", 0)}\n${expand("program", 0).trim()}`;
}
