// Arguments objects and string wrappers, which share probes with plain objects that look like them.
/* global TOPICS, words */
"use strict";

TOPICS.exoticObjects = {
  rules: {
    program: [`
function capture(@parameters) {
  return { list: arguments, read: () => [x, y], write(v) { x = v; } };
}
const call = capture(@arguments), list = call.list;
const wrapper = new String('añb'), plain = { length: 2, 0: 'p' }, heir = Object.create(wrapper);
@rounds`],
    parameters: ["x, y", "x, y", "x, y, z", "x, y = 5", "x, ...y"],
    arguments: ["", "1", "1, 2", "1, 2, 3, 4"],
    key: words("0 0 1 2 3 'length'"),
    subject: words("list list wrapper plain heir 'text'"),
    target: words("list list wrapper plain heir"),
    // An element stays enumerable, or V8 leaves it out of the own keys of an arguments object.
    attributes: ["value: v", "writable: false", "value: v, configurable: false", "get() { return 'got'; }", "set(v) { log(v); }"],
    probe: [
      "return o[@key]",
      "return o.length",
      "o.length = @digit; return o.length",
      "o[@digit % 4] = v; return [o[0], o[1], call.read()]",
      "call.write(v); return o[0]",
      "return call.read()",
      "return Object.keys(o).join()",
      "return Array.prototype.join.call(o)",
      "return ((...all) => all).apply(null, o)",
      "return [...o].join()",
    ],
    change: [
      "o[@digit] = v",
      "return delete o[@key]",
      "Object.defineProperty(o, @digit % 4, { @attributes, enumerable: true })",
      "Object.defineProperty(o, 'length', { value: @digit, writable: @boolean })",
      "call.write(v)",
      "return Array.prototype.shift.call(o)",
      "@lock(o)",
    ],
  },
};
