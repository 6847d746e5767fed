check("values", () => JSON.parse(' [0, -0, 1e999, -1.5E-2, 4294967296, true, null, "a\\n\\u00e9\\ud800\\/✓", []] '), [0, -0, Infinity, -0.015, 4294967296, true, null, "a\né\ud800/✓", []]);
check("keys", () => Object.entries(JSON.parse('{"b": 1, "2": 2, "__proto__": 3, "b": 4}')), [["2", 2], ["b", 4], ["__proto__", 3]]);
check("a lone surrogate in the text", () => JSON.parse('"\ud800"').length, 1);
check("deep nesting", () => JSON.parse("[".repeat(1000) + 7 + "]".repeat(1000)).flat(Infinity), [7]);
check("a reviver", () => JSON.stringify(JSON.parse('{"a": [1, 2], "b": 3}', (_, value) => (value === 3 ? undefined : value))), '{"a":[1,2]}');
for (const text of ["", "[1,]", "{,}", '{"a" 1}', "01", "1.", "-", "+1", "1e", "tru", '"a', '"\n"', '"\\x"', '"\\u12"', "1 2", "{a:1}", "\u00a01"]) {
  check(`${text} is refused`, () => thrown(() => JSON.parse(text)), "SyntaxError");
}
