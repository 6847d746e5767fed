// Logs a line for each kind of work: its name, and its median time in ms for one size and for ten times that.
"use strict";

const ROUNDS = 5;

const list = (count, item = (index) => index) => Array.from({ length: count }, (_, index) => item(index));
const words = (count) => "word a here ".repeat(count);
const declarations = (count, declare) => list(count, declare).join("");
const repeat = (count, step) => {
  for (let index = 0; index < count; index++) step(index);
};

/** The name, the smaller size, what makes the input, and the work on that. */
const WORK = [
  ["replace", 5000, words, (text) => text.replace(/\w+/g, "x")],
  ["an exec loop", 5000, words, (text) => { for (const word = /\w+/g; word.exec(text);); }],
  ["split of a CSV, up to 1 MB", 5000, (count) => "12345,some text,6.5\n".repeat(count), (text) => text.split(/\r?\n/).map((line) => line.split(/,/))],
  ["split at a string", 5000, (count) => "12345,some text,6.5\n".repeat(count), (text) => text.split("\n").map((line) => line.split(","))],
  ["replaceAll", 5000, words, (text) => text.replaceAll(" ", "_")],
  ["a tokeniser that replaces", 5000, words, (rest) => { while (rest) rest = rest.replace(/(^\w+ )/, ""); }],
  ["split of UTF-16", 5000, (count) => "word ✓ here ".repeat(count), (text) => text.split(/\s+/)],
  ["a sticky tokeniser", 5000, words, (text) => {
    const [number, other] = [/\d+/y, /\w+| /y];
    do number.lastIndex = other.lastIndex; while (!number.test(text) && other.test(text));
  }],
  ["a tokeniser that slices", 5000, words, (rest) => {
    while (rest) rest = rest.slice((/^\d+/.exec(rest) ?? /^(\w+| )/.exec(rest))[0].length);
  }],
  ["+= on a string", 100000, Number, (count) => { let text = ""; repeat(count, () => (text += "ab")); }],
  ["prepending", 100000, Number, (count) => { let text = ""; repeat(count, () => (text = "ab" + text)); }],
  ["Map.delete", 20000, (count) => new Map(list(count, (key) => [key, key])), (map) => repeat(map.size, (key) => map.delete(key))],
  ["Set.delete", 20000, (count) => new Set(list(count)), (set) => repeat(set.size, (key) => set.delete(key))],
  ["a Map as a queue", 10000, (count) => new Map(list(count, (key) => [key, key])), (map) => repeat(map.size, () => map.delete(map.keys().next().value))],
  ["delete from an object", 10000, (count) => Object.fromEntries(list(count, (key) => [`k${key}`, key])), (object) => Object.keys(object).forEach((key) => delete object[key])],
  ["shortening an array", 50000, list, (array) => repeat(array.length, () => array.length--)],
  ["functions in one scope", 2000, (count) => declarations(count, (n) => `function f${n}(a){return f${n >> 1}(a)}`), Function],
  ["variables in one scope", 2000, (count) => declarations(count, (n) => `var v${n}=1;const c${n}=()=>v${n};let l${n}=c${n};`), Function],
  ["JSON.parse", 10000, (count) => JSON.stringify(list(count, (id) => ({ id, tags: ["a", "bb"], at: { x: 1.5 } }))), JSON.parse],
  ["localStorage.key", 2000, (count) => (localStorage.clear(), repeat(count, (key) => localStorage.setItem(key, "v"))), () => repeat(localStorage.length, (index) => localStorage.key(index))],
];

for (const [name, size, prepare, work] of WORK) {
  const time = (count) => {
    const input = prepare(count), start = performance.now();
    work(input);
    return performance.now() - start;
  };
  // A round has ten small runs for its large one. One alone would mostly fall between two collections.
  const rounds = list(ROUNDS, () => [list(10, () => time(size)).reduce((a, b) => a + b) / 10, time(10 * size)]);
  const median = (column) => rounds.map((round) => round[column]).sort((a, b) => a - b)[ROUNDS >> 1];
  console.log([name, median(0), median(1)].join("|"));
}
