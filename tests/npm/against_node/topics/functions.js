// `this`, `arguments`, `super` and `new.target` through arrows and `eval`, and the parts of a class.
/* global TOPICS, words */
"use strict";

TOPICS.arrows = {
  depthLimit: 8,
  rules: {
    program: [`
class Base {
  constructor(tag) { this.tag = tag; }
  name() { return 'base of ' + this.tag; }
}
class Derived extends Base {
  constructor(p) { @superCall; log(@inMethod); }
  method(p) { @local return @inMethod; }
  *steps(p) { yield @inMethod; yield @inMethod; }
  later(p) { return () => () => @inMethod; }
}
const literal = { __proto__: Base.prototype, tag: 'literal', method(p) { @local return @inMethod; } };
function plain(p) { @local return log(@inFunction); }
function defaults(p, q = @inFunction) { @local return [q, @inFunction]; }
for (const tag of ['one', 'two', 'three']) {
  attempt(() => new Derived(tag).method(tag, 2));
  attempt(() => [...new Derived(tag).steps(tag)]);
  attempt(() => new Derived(tag).later(tag).call(literal).call(null));
  attempt(() => literal.method(tag));
  attempt(() => plain.call({ tag }, tag, 2, 3));
  attempt(() => plain(tag));
  attempt(() => new plain(tag));
  attempt(() => defaults.call({ tag }, tag));
}`],
    local: ["", "", "p += '!';", "let kept = p; const keep = () => kept;"],
    superCall: [
      "super(p)",
      "(() => super(p))()",
      "(() => () => super(...arguments))()()",
      "const early = () => () => this; attempt(early()); super(p); log(early()())",
      "super(p); attempt(() => super(p))",
    ],
    ofFunction: ["this?.tag", "this?.tag", "typeof this", "arguments.length", "arguments[0]", "new.target?.name", "p"],
    ofMethod: ["super.name()", "super['name']()", "(super.extra = p)", "@ofFunction", "@ofFunction"],
    inFunction: [...nestings("@ofFunction", "@inFunction"), "(function (p) { return @inFunction; }).call({ tag: 'inner' }, 9)"],
    inMethod: nestings("@ofMethod", "@inMethod"),
  },
};

// One `eval` changes how every scope around it is compiled, so it has programs of its own.
TOPICS.arrowsAndEval = {
  depthLimit: 8,
  rules: {
    ...TOPICS.arrows.rules,
    superCall: [...TOPICS.arrows.rules.superCall, "eval('super(p)')", "eval('() => super(p)')()"],
    inFunction: nestings("@functionLeaf", "@inFunction"),
    inMethod: nestings("@methodLeaf", "@inMethod"),
    functionLeaf: evaluations("@ofFunction"),
    methodLeaf: evaluations("@ofMethod"),
  },
};

function evaluations(code) {
  return [`eval("${code}")`, `eval("(() => () => ${code})()()")`, `eval("() => ${code}")()`, code];
}

/** The ways to put `inner` one scope further in. All of them end in `leaf`. */
function nestings(leaf, inner) {
  return [
    leaf,
    `(() => ${inner})()`,
    `(() => () => ${inner})()()`,
    `((q = ${inner}) => q)()`,
    `(() => { let q = 1; { const r = () => q; return r() && ${inner}; } })()`,
    `[0].map(() => ${inner}, {})[0]`,
    `[${leaf}, (() => ${inner})()].join()`,
  ];
}

TOPICS.classes = {
  rules: {
    program: [`
function define(tag) {
  class Base {
    #count = @digit;
    static #made = 0;
    #twice() { return this.#count * 2; }
    get #both() { return this.#count; }
    set #both(v) { this.#count = v; }
    static #next() { return ++Base.#made; }
    @member*3
    constructor() { Base.#made++; @ending }
    static inspect(o, v) { return @private; }
    touch(v) { const o = this; return @private; }
  }
  class Derived extends Base {
    @member*3
    describe() { return [super.@key, this.@key]; }
  }
  return { Base, Derived };
}
const { Base, Derived } = define('first'), twin = define('second');
const base = new Base(), derived = new Derived(), stranger = new twin.Derived();
@rounds`],
    key: words("a b c"),
    member: [
      "@key = log(tag);",
      "@key;",
      "@key = typeof this.@key;",
      "@key = () => () => typeof this.@key;",
      "[log('@key')] = @value;",
      "static @key = log(this.name);",
      "static { log(typeof this.@key, (() => this.name)()); }",
      "@key() { return tag; }",
      "get @key() { return 'got ' + tag; }",
      "set @key(v) { log('set', v); }",
      "static @key() { return this.name; }",
    ],
    ending: ["", "", "", "log(new.target.name);", "return { other: true };", "return 5;"],
    private: [
      "o.#count++",
      "--o.#count",
      "o.#count += v",
      "o.#count ||= v",
      "o?.#twice()",
      "o.#both *= 2",
      "[o.#both] = [v]",
      "o.#twice = v",
      "#count in o",
      "[Base.#made++, Base.#next()]",
      "Base.#made += 2",
      "this.#made",
      "(() => eval('o.#count'))()",
    ],
    subject: words("base derived derived stranger"),
    target: words("Base.prototype Derived.prototype derived"),
    probe: [
      "return Base.inspect(o, v)",
      "return Derived.inspect(o, v)",
      "return o.touch(v)",
      "return o.describe()",
      "return o.@key",
      "return o.@key()",
      "return Derived.@key",
      "return new Derived()",
      "return [o instanceof Base, o instanceof Derived]",
    ],
    change: [
      "o.@key = v",
      "return delete o.@key",
      "Object.defineProperty(o, '@key', @descriptor)",
      "Base.@key = v",
      "Object.setPrototypeOf(Derived, twin.Base)",
      "Object.setPrototypeOf(Derived.prototype, twin.Base.prototype)",
      "@lock(o)",
    ],
  },
};
