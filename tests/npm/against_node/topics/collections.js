// Maps, sets and objects with many keys, whose order must survive deletes, also during iteration.
/* global TOPICS, words */
"use strict";

TOPICS.mapsAndSets = {
  rules: {
    program: [`
const map = new Map(), set = new Set();
const put = (o, key) => (o === map ? o.set(key, o.size) : o.add(key));
for (let i = 0; i < @@count; i++) { put(map, i); put(set, i); }
const paused = new Map([[map, map.entries()], [set, set.values()]]);
@rounds`],
    count: words("0 3 8 20 40"),
    subject: words("map set"),
    target: words("map set"),
    probe: [
      "return [...o.keys()].join()",
      "return [o.size, o.has(v), o.has(@digit), map.get(v)]",
      "return paused.get(o).next().value",
      "return paused.get(o).next().value",
      "const [oldest] = o.keys(); o.delete(oldest); put(o, oldest); return oldest",
    ],
    change: [
      "put(o, v)",
      "return o.delete(v)",
      "o.clear(); put(o, v)",
      "for (let i = 0; i < @@count; i++) put(o, i * 3)",
      "for (let i = 0; i < @@count; i++) if (i % 5) o.delete(i)",
      "paused.set(o, o.keys())",
      "let seen = '', steps = 0; for (const key of o.keys()) { seen += key; @during; if (++steps > 30) break; } return seen",
      "let seen = '', steps = 0; o.forEach((_, key) => { seen += key; if (++steps < 30) { @during; } }); return seen",
    ],
    during: [
      "o.delete(key)",
      "o.delete(key + 1)",
      "o.delete(key - 1)",
      "o.delete(key); put(o, key)",
      "put(o, steps + 50)",
      "if (steps === 2) { o.clear(); put(o, v); }",
      "for (const inner of o.keys()) if (inner % 3 === steps) o.delete(inner)",
    ],
  },
};

TOPICS.dictionaries = {
  rules: {
    program: [`
const table = {}, heir = Object.create(table);
const keyOf = (i) => @keyOf;
for (let i = 0; i < @@count; i++) table[keyOf(i)] = i;
@rounds`],
    keyOf: ["'k' + i", "'k' + i", "i % 3 ? 'k' + i : 100 - i", "i % 4 ? 'k' + i : Symbol.for(i)"],
    count: words("4 12 40 140"),
    subject: words("table table heir"),
    target: words("table table table heir"),
    probe: [
      "return o.k@digit",
      "return [o.k1, o.k2, o.k11, o.k38]",
      "return o.k@digit = v",
      "return o[keyOf(@digit)]",
      "return Object.keys(o).slice(-12).join()",
    ],
    change: [
      "return delete o.k@digit",
      "return delete o[keyOf(@digit)]",
      "delete o.k@@digit; o.k@@digit = v",
      "for (let i = 0; i < @@count; i++) if (i % 9 !== 2) delete o[keyOf(i)]",
      "for (let i = @@count; i > 0; i -= 2) o[keyOf(i)] = v",
      "for (let i = 0; i < 70; i++) { o.passing = i; delete o.passing; }",
      "let seen = ''; for (const key in table) { seen += key; delete table[keyOf(seen.length)]; } return seen",
      "Object.defineProperty(o, 'k@digit', @descriptor)",
      "return JSON.stringify({ ...o })",
    ],
  },
};
