const upTo = (count) => Array.from({ length: count }, (_, index) => index);

check("an iterator goes on after most entries are deleted", () => {
  const set = new Set(upTo(100)), values = set.values();
  upTo(10).forEach(() => values.next());
  upTo(98).forEach((value) => set.delete(value));
  set.add(5);
  return [...values];
}, [98, 99, 5]);
check("an iterator sees what is added after clear", () => {
  const map = new Map([[1, "a"], [2, "b"], [3, "c"]]), keys = map.keys();
  keys.next(), keys.next();
  map.clear();
  map.set(4, "d");
  return [...keys];
}, [4]);
check("forEach while deleting and adding", () => {
  const map = new Map(upTo(4).map((key) => [key, key])), seen = [];
  map.forEach((_, key) => {
    seen.push(key);
    map.delete(key + 1);
    if (key === 2) map.set(0.5, 0);
  });
  return [seen, map.size];
}, [[0, 2, 0.5], 3]);
check("a map as a queue", () => {
  const map = new Map(upTo(50).map((key) => [key, key]));
  for (let key = 50; key < 1000; key++) map.set(key, key), map.delete(map.keys().next().value);
  return [map.size, [...map.keys()][0], map.get(999), map.has(949)];
}, [50, 950, 999, false]);
check("equal keys", () => new Set([1, 2 / 2, 0, -0, NaN, 0 / 0, "ab", "a" + "✓b".slice(1), 1n, BigInt(1)]).size, 5);
