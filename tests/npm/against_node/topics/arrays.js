// Arrays, with their holes and their length, while their elements change in kind.
/* global TOPICS, words */
"use strict";

TOPICS.arrays = {
  rules: {
    program: [`
const first = @array, second = @array;
const parent = Object.create(Array.prototype, { 1: { value: 'inherited', writable: true } });
@rounds`],
    array: ["[]", "[1, 2, 3, 4]", "[0.5, -0, 2, NaN]", "['b', 1, null, 'a']", "[1, , 3, , ]", "new Array(4)"],
    index: words("0 0 1 1 2 3 4 6 (-1) (-0) 1.5 '1' '01' o.length (o.length-1)"),
    position: words("0 1 2 5 -1 -3 undefined"),
    subject: words("first second"),
    target: words("first second"),
    probe: [
      "return o[@index]",
      "return o.length",
      "o[@index] = v; return o.length",
      "return o[@index]++",
      "o.length = @digit; return o.length",
      "o.push(v, v); o.length = 2; return o.join()",
      "return [o.push(v), o.pop()]",
      "return @index in o",
      "return [o.indexOf(v), o.lastIndexOf(v), o.includes(v), o.at(@position)]",
      "return o.slice(@position, @position).join()",
      "const [x, , y = 'default', ...rest] = o; return [x, y, rest.length]",
      "return Math.max(...o)",
      "return Object.keys(o.map((x) => x).concat(o)).join()",
      "let seen = ''; for (const key in o) seen += key; return seen",
      "let seen = ''; for (const x of o) { seen += x; if (x === v) o.pop(); } return seen",
      "return JSON.stringify(o)",
    ],
    change: [
      "o[@index] = v",
      "o[40] = v",
      "return delete o[@index]",
      "o.length = @digit",
      "o.length = '@digit'",
      "o.length = -1",
      "o.length--",
      "return o.shift()",
      "return o.unshift(v)",
      "return o.splice(@position, @digit, v)",
      "o.reverse()",
      "o.fill(v, @position)",
      "o.copyWithin(@position, @position)",
      "return Array.from(o).sort()",
      "o.forEach((x, i) => { if (i === 1) o.length = 2; log(x); })",
      "Object.defineProperty(o, @digit, @descriptor)",
      "Object.defineProperty(o, 'length', { writable: false })",
      "Object.setPrototypeOf(o, parent)",
      "Object.defineProperty(parent, @digit, @descriptor); Object.setPrototypeOf(o, parent)",
      "Object.preventExtensions(o)",
      // Node 20 leaves the length writable if it freezes an array that is not extensible.
      "if (Object.isExtensible(o)) Object.freeze(o)",
    ],
  },
};
