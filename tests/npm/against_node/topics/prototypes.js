// Named properties, while the objects along a prototype chain change.
/* global TOPICS, words */
"use strict";

TOPICS.prototypes = {
  rules: {
    program: [`
const top = @base, middle = Object.create(top), low = Object.create(middle), other = @base;
const first = Object.create(low), second = Object.create(low);
Object.assign(@target, { @key: 'early', m() { return 'early'; } });
const heir = { __proto__: low, read() { return super.@key; }, write(v) { super.@key = v; return this.@key; } };
@rounds`],
    base: [
      "{}",
      "{ a: 1, b: 2, c: 3, m() { return this.a; } }",
      "{ c: 1, b: 2, a: 3 }",
      "Object.create(null)",
      "{ get a() { return this.b; }, set a(v) { this.b = v; } }",
      "(class { get b() { return 'class'; } set b(v) { log(v); } m() { return 'method'; } }).prototype",
      "[1, 2]",
    ],
    // Most of a program is about one key, so that its changes meet its probes.
    key: words("@@anyKey @@anyKey @@anyKey @anyKey"),
    anyKey: words("a a b c m length"),
    subject: words("first first second low middle heir"),
    target: words("top middle low first second other"),
    probe: [
      "return o.@key",
      "return o.@key",
      "return o?.@key",
      "return o['@key']",
      "const key = v ? '@key' : 'c'; return o[key]",
      "return o.m()",
      "o.@key = v; return o.@key",
      "o.@key = v; const seen = o.@key; delete o.@key; return seen",
      "const fresh = Object.create(o); fresh.@key = v; return fresh",
      "return o.@key++",
      "return o.@key ??= v",
      "return ['@key' in o, Object.hasOwn(o, '@key')]",
      "const { @key: found = 'default', ...rest } = o; return [found, rest]",
      "const keys = []; for (const key in o) keys.push(key); return keys.join()",
      "return heir.read.call(o)",
      "return heir.write.call(Object.create(o), v)",
      "return Reflect.get(o, '@key', other)",
    ],
    change: [
      "o.@key = v",
      "o.@anyKey = v",
      "o.m = function () { return v; }",
      "return delete o.@key",
      "return delete o.@anyKey",
      "delete o.@key; o.@anyKey = v",
      "Object.defineProperty(o, '@key', @descriptor)",
      "Object.defineProperty(o, '@key', @descriptor)",
      "Object.defineProperty(o, '@key', { get() { delete o.@key; return v; }, configurable: true })",
      "Object.defineProperty(o, '@key', { set(v) { Object.defineProperty(this, '@key', { value: v }); }, configurable: true })",
      "Object.setPrototypeOf(o, @target)",
      "Object.setPrototypeOf(o, @base)",
      "Object.setPrototypeOf(o, null)",
      "@lock(o)",
      "for (let i = 0; i < 40; i++) o['k' + i] = i; for (let i = 0; i < 39; i++) delete o['k' + i]",
    ],
  },
};
