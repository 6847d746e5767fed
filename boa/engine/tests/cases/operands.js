check("a later operand assigns", () => {
  let a = 1, b = 1, c = 1, d = 1, e = 1;
  return [a + (a = 5), b * b++ + b, c < (c = 9) ? "less" : "not", d - ([d] = [7])[0], (e) | (e += 2, 4)];
}, [6, 3, "less", -6, 5]);
check("a key assigns to the object", () => {
  let list = ["first"];
  return list[(list = ["second"], 0)];
}, "first");
check("an assignment deep in a long operand", () => new Function(`let a = 1; return a + (${"0 + ".repeat(100)}(a = 5))`)(), 6);
check("a postfix gives a number", () => {
  let text = "5", nothing = null;
  const item = { __proto__: { x: "1" }, count() { return [super["x"]++, this.x]; } };
  return [text++, text, nothing--, item.count()];
}, [5, 6, 0, [1, 2]]);
check("a conversion that throws changes nothing", () => {
  let value = Symbol.iterator;
  try { value++; } catch { return typeof value; }
}, "symbol");
check("a logical assignment that is skipped", () => {
  var outer = 0, kept = 1;
  const read = () => [outer, kept];
  outer = (kept ||= 2) + 10;
  return read();
}, [11, 1]);
check("a square converts once", () => {
  let count = 0;
  const value = { valueOf: () => ++count + 1 }, big = 2n;
  return [value ** 2, thrown(() => big ** 2)];
}, [4, "TypeError"]);
check("a logical operator gives no reference", () => (1 && { name() { "use strict"; return this; } }.name)(), undefined);
check("a template takes each text at once", () => {
  const list = [1];
  return `${list} ${list.push(2)} ${list}`;
}, "1 2 1,2");
