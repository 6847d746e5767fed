check("attributes outlive a deletion", () => {
  const item = { a: 1, b: 2, c: 3, d: 4 };
  Object.defineProperty(item, "a", { enumerable: false });
  Object.defineProperty(item, "c", { writable: false });
  delete item.b;
  item.c = 9;
  return Object.entries(item);
}, [["c", 3], ["d", 4]]);
check("attributes outlive a new getter", () => {
  const item = { a: 1, b: 2, c: 3 };
  Object.defineProperty(item, "b", { enumerable: false });
  Object.defineProperty(item, "a", { get: () => 5 });
  return Object.entries(item);
}, [["a", 5], ["c", 3]]);
check("order and values through many deletions", () => {
  const item = { get first() { return "got"; } }, model = new Map([["first", "got"]]);
  for (let step = 0, seed = 1; step < 3000; step++) {
    seed = (seed * 48271) % 2147483647;
    const key = `k${seed % 40}`;
    if (seed % 7 < 4) delete item[key], model.delete(key);
    else if (seed % 7 < 6) Object.defineProperty(item, key, { value: step, enumerable: true, configurable: true }), model.set(key, step);
    else Object.defineProperty(item, key, { get: () => step, enumerable: true, configurable: true }), model.set(key, step);
    if (String(Object.entries(item)) !== String([...model])) return step;
  }
  return "same";
}, "same");
