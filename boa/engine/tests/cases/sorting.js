let seed = 3;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

check("a shuffle keeps every item", () => [upTo(300), new Uint16Array(upTo(300))].flatMap((deck) => [deck.toSorted(() => random() - 0.5), deck.sort(() => random() - 0.5)]).map((deck) => new Set(deck).size), [300, 300, 300, 300]);
check("sorted and stable", () => [0, 1, 2, 63, 64, 65, 1000].every((count) => {
  const items = upTo(count).map((place) => ({ place, key: Math.floor(random() * 10) })).sort((a, b) => a.key - b.key);
  return items.length === count && items.every((item, at) => at === 0 || (items[at - 1].key - item.key || items[at - 1].place - item.place) < 0);
}), true);
check("sloppy comparisons do what they do in V8", () => [[3, 1, 2].sort((a, b) => a > b), [3, 1, 2].sort(() => -1), [3, 1, 2, 5, 4].sort((a, b) => (a > b ? 1 : -1))], [[3, 1, 2], [2, 1, 3], [1, 2, 3, 4, 5]]);
check("a comparison that throws leaves the array", () => {
  const items = upTo(100).reverse();
  let count = 0;
  thrown(() => items.sort((a, b) => (count++ > 90 ? null.x : a - b)));
  return items[0];
}, 99);
