/** What `read` gives before and after `change`, once its cache is warm. */
const around = (read, change) => (read(), [read(), (change(), read()), read()]);
const chain = (depth, base) => (depth === 0 ? base : Object.create(chain(depth - 1, base)));

for (const depth of [0, 1, 2, 5, 20]) {
  const changed = (change) => () => {
    const base = { one: 1, two: 2, three: 3 }, item = chain(depth, base);
    return around(new Function("item", "return () => item.two")(item), () => change(base, item));
  };
  const at = `at depth ${depth}`;
  check(`an earlier property deleted ${at}`, changed((base) => delete base.one), [2, 2, 2]);
  check(`deleted ${at}`, changed((base) => delete base.two), [2, undefined, undefined]);
  check(`made a getter ${at}`, changed((base) => Object.defineProperty(base, "two", { get: () => 7 })), [2, 7, 7]);
  check(`shadowed ${at}`, changed((_, item) => (item.two = 8)), [2, 8, 8]);
}

check("a prototype in the middle gets the name", () => {
  const middle = chain(1, { x: 1 }), item = chain(2, middle);
  return around(() => item.x, () => (middle.x = 2));
}, [1, 2, 2]);
check("a prototype in the middle gets another prototype", () => {
  const middle = chain(1, { x: 1 }), item = chain(1, middle);
  return around(() => item.x, () => Object.setPrototypeOf(middle, new Proxy({}, { get: () => 3 })));
}, [1, 3, 3]);
check("a missing name turns up in a dictionary", () => {
  const base = Object.create(null), item = chain(2, base);
  return around(() => item.x, () => (base.x = 1));
}, [undefined, 1, 1]);
check("a getter that redefines itself", () => {
  const lazy = () => ({ get x() { Object.defineProperty(this, "x", { value: 5 }); return 4; } });
  return [lazy(), lazy()].map((item) => [0, 1].map(() => item.x));
}, [[4, 5], [4, 5]]);

check("length truncates each time", () => [0, 1, 2].map(() => {
  const list = ["old", "older"];
  list.length = 1;
  return [list[1], list.length, thrown(() => (list.length = -1))];
}), Array(3).fill([undefined, 1, "RangeError"]));
check("an array has a lookalike's shape", () => {
  const lookalike = Object.create(Array.prototype, { length: { value: 1, writable: true } });
  return [lookalike, lookalike, ["old"]].map((list) => ((list.length = 0), list[0]));
}, [undefined, undefined, undefined]);
check("a proxy has a plain object's shape", () => [{}, {}, new Proxy({}, { get: () => 1 })].map((item) => item.x), [undefined, undefined, 1]);

check("adding meets a setter, a constant and a sealed object", () => {
  const base = {}, log = [], add = (item) => ((item.x = 1), Object.hasOwn(item, "x"));
  const results = [add(Object.create(base)), add(Object.create(base)), add(Object.preventExtensions(Object.create(base)))];
  Object.defineProperty(base, "x", { set: (value) => log.push(value), configurable: true });
  results.push(add(Object.create(base)));
  Object.defineProperty(base, "x", { value: 0, writable: false });
  return [...results, add(Object.create(base)), log];
}, [true, true, false, false, false, [1]]);
check("a frozen dictionary", () => {
  const item = Object.assign(Object.create(null), { x: 0 });
  return around(() => (item.x++, item.x), () => Object.freeze(item));
}, [2, 2, 2]);
check("super assigns to the receiver", () => {
  const base = { x: 0 }, item = { __proto__: base, set(value) { super.x = value; } };
  [1, 2].forEach((value) => item.set(value));
  return [base.x, item.x];
}, [0, 2]);

check("a global that is deleted, redefined and frozen", () => {
  globalThis.changing = 1;
  const read = new Function("try { return changing } catch { return 'gone' }"), write = new Function("v", "changing = v");
  const seen = [2, 3].map((value) => (write(value), read()));
  Object.defineProperty(globalThis, "changing", { writable: false });
  return [...seen, (write(4), read()), (delete globalThis.changing, read())];
}, [2, 3, 3, "gone"]);
check("a typed array's length can be replaced", () => {
  const shared = Object.getPrototypeOf(Uint8Array.prototype), bytes = new Uint8Array(3);
  const original = Object.getOwnPropertyDescriptor(shared, "length");
  const seen = around(() => bytes.length, () => Object.defineProperty(shared, "length", { get: () => 9 }));
  Object.defineProperty(shared, "length", original);
  return seen;
}, [3, 9, 9]);
check("a literal defines, and never assigns", () => [0, 1].map(() => {
  const item = { __proto__: { set x(value) { throw value; } }, x: 1, y: 2, 0: "first", get z() { return 0; }, z: 3, y: 4 };
  return Object.entries(item).join(" ");
}), Array(2).fill("0,first x,1 y,4 z,3"));
