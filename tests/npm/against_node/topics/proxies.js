// Proxies, as objects and as prototypes, while their traps and their targets change.
/* global TOPICS, words */
"use strict";

TOPICS.proxies = {
  rules: {
    program: [`
const inner = @inner, handler = { @trap, @trap };
const proxy = new Proxy(inner, handler), twice = new Proxy(proxy, {}), heir = Object.create(proxy);
@rounds`],
    inner: ["{ a: 1, b: 2 }", "[1, 2, 3]", "Object.create({ a: 'inherited' })"],
    trap: [
      "get(target, key, receiver) { log('get', key, receiver === heir); return Reflect.get(target, key, receiver); }",
      "get() { return @value; }",
      "set(target, key, v, receiver) { log('set', key); return Reflect.set(target, key, v, receiver); }",
      "set() { return @boolean; }",
      "has(target, key) { log('has', key); return @boolean; }",
      "deleteProperty(target, key) { log('delete', key); return Reflect.deleteProperty(target, key); }",
      "defineProperty(target, key, how) { log('define', key, how); return Reflect.defineProperty(target, key, how); }",
      "ownKeys(target) { return Reflect.ownKeys(target).reverse(); }",
    ],
    access: words(".a .a .b .length [0] [3]"),
    subject: words("proxy proxy twice heir inner"),
    target: words("proxy inner inner heir"),
    probe: [
      "return o@access",
      "return o@access",
      "return o.a = v",
      "o[1] = v; return o[1]",
      "return o.b += 1",
      "return ['a' in o, 0 in o]",
      "return delete o@access",
      "return Object.keys(o).join()",
      "return { ...o }",
      "return Array.isArray(o)",
    ],
    change: [
      "Object.assign(handler, { @trap })",
      "Object.assign(handler, { @trap })",
      "delete handler.get; delete handler.set",
      "o.a = v",
      "return delete o@access",
      "Object.defineProperty(o, 'a', @descriptor)",
      "Object.preventExtensions(o)",
      "Object.setPrototypeOf(heir, v ? inner : proxy)",
    ],
  },
};
