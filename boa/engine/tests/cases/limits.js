const nested = (wrap) => { let value = []; for (let depth = 0; depth < 100000; depth++) value = wrap(value); return value; };

check("recursion", () => {
  const down = () => down() + 1, viaBuiltIn = () => [0].map(viaBuiltIn), item = { get x() { return this.x; } };
  function* generator() { yield* generator(); }
  function Maker() { new Maker(); }
  return [down, viaBuiltIn, () => item.x, () => [...generator()], Maker].map((work) => thrown(work));
}, Array(5).fill("RangeError"));
check("its message", () => thrown(function down() { down(); }, "message"), "Maximum call stack size exceeded");
check("finally runs, and the script goes on", () => {
  let depth = 0;
  const down = () => { depth++; try { down(); } finally { depth--; } };
  return [thrown(down), depth];
}, ["RangeError", 0]);
check("data without end", () => {
  const ring = [], item = {};
  ring.push(ring);
  Object.setPrototypeOf(item, new Proxy(item, {}));
  return [() => ring.flat(Infinity), () => item.x, () => "x" in item, () => JSON.stringify(nested((inner) => ({ toJSON: () => [inner] })))].map((work) => thrown(work));
}, Array(4).fill("RangeError"));
check("arrays that contain each other", () => {
  const a = [1], b = [2, a];
  a.push(b);
  return String(a);
}, "1,2,");
check("a string beyond the limit", () => thrown(() => Array(2 ** 31).join("ab")), "RangeError");
check("lengths that no memory holds", () => [
  () => "x".repeat(2 ** 30),
  () => "x".padStart(2 ** 30),
  () => Math.max.apply(null, { length: 2 ** 32 - 1 }),
  () => JSON.stringify(Array(2 ** 32 - 1)),
].map((work) => thrown(work)), Array(4).fill("RangeError"));
check("repeat", () => ["é-".repeat(2), "€".repeat(3)], ["é-é-", "€€€"]);
check("source without end", () => ["[", "(", "{", "function f(){", "if(1)"].map((start) => thrown(() => eval(start.repeat(50000)))), Array(5).fill("RangeError"));
