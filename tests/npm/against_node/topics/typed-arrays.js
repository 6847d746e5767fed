// Typed arrays of every kind, with values that do not fit and indices that are not there.
/* global TOPICS, words */
"use strict";

TOPICS.typedArrays = {
  rules: {
    program: [`
const first = new @kind(5), second = new @kind(new ArrayBuffer(64), 8, 4), part = first.subarray(1, 4);
const view = new DataView(new ArrayBuffer(12), 2);
const fit = (o, v) => (typeof o[0] === 'bigint' && Number.isInteger(v) ? BigInt(v) ** 3n : v);
@rounds`],
    kind: words(`Int8Array Uint8Array Uint8ClampedArray Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array
      Float32Array Float64Array BigInt64Array BigUint64Array`),
    integerKind: words("Int8 Uint8 Int16 Uint16 Int32 Uint32"),
    index: words("0 0 1 1 2 3 4 5 (-1) (-0) 1.5 '1' '-0' '1.0' NaN 2147483648 4294967296 o.length"),
    element: words("v v @number @number 254.5 127.5 (-129) 1e-46 3.5e38 16777217"),
    subject: words("first second part"),
    target: words("first second part"),
    probe: [
      "return o[@index]",
      "return o[v]",
      "return [o[@@index] = fit(o, @element), o[@@index]]",
      "o[1] = fit(o, @element); return o[1]",
      "return [o[1] += fit(o, @element), o[1]]",
      "return [o[2]--, ++o[0], o[2]]",
      "o[0] = { valueOf() { return log(fit(o, v)); } }; return o[0]",
      "return [o.length, o.byteLength, o.byteOffset]",
      "return @index in o",
      "return [o.NaN, o.Infinity]",
      "let sum = 0; for (let i = -1; i < o.length; i++) sum += Number(o[i] ?? 0); return sum",
      "return [o.indexOf(v), o.includes(v), o.join()]",
      "view.set@integerKind(@digit, @element, @boolean); return view.get@integerKind(@digit, @boolean)",
    ],
    change: [
      "o.fill(fit(o, @element), @digit - 4)",
      "o.set([fit(o, @element), fit(o, @element)], @digit)",
      "o.set(part, 1)",
      "o.sort()",
      "o.reverse()",
      "o.copyWithin(1, 0)",
      "return new @kind(o)",
      "return o.map((x) => x + x).slice(1)",
      "return Reflect.deleteProperty(o, @index)",
      "Object.defineProperty(o, 'length', { value: 2, configurable: true })",
      "delete o.length",
      "Object.setPrototypeOf(o, Object.create(Object.getPrototypeOf(o), { 7: { value: 'hidden' }, NaN: { value: 'hidden' } }))",
    ],
  },
};
