const LEAST = -2147483648, MOST = 2147483647;

check("division", () => [[LEAST, -1], [0, -5], [0, 5], [-4, 2], [1, 0]].map(([a, b]) => [a / b, a % b]), [[2147483648, -0], [-0, 0], [0, 0], [-2, -0], [Infinity, NaN]]);
check("the same as constants", () => [-2147483648 % -1, (1 << 31) % -1, -(1 << 31), 0 / -5], [-0, -0, 2147483648, -0]);
check("powers", () => [[10, 308], [10, -5], [2, 31], [-2, 3], [1.1, 10]].map(([a, b]) => a ** b === Math.pow(a, b)), Array(5).fill(true));
check("negation", () => [0, -0, LEAST, 1.5, NaN].map((a) => -a), [-0, 0, 2147483648, -1.5, NaN]);
check("counting past the integers", () => { let a = MOST, b = LEAST; a++, b--; return [a, b]; }, [2147483648, -2147483649]);
check("bits of doubles", () => [2.9, -2.9, 2 ** 31, 2 ** 32 + 5, 2 ** 63, -(2 ** 63), 2 ** 64 + 2 ** 12, NaN, Infinity].map((a) => a | 0), [2, -2, LEAST, 5, 0, 0, 4096, 0, 0]);
check("shifts", () => [[1, 33], [-1, 0], [-8, -31]].map(([a, b]) => [a << b, a >> b, a >>> b]), [[2, 0, 0], [-1, -1, 4294967295], [-16, -4, 2147483644]]);
check("identity", () => [[NaN, NaN], [0, -0], [1, 2 / 2], ["ab", "a".concat("b")], [2n, 1n + 1n], [null, undefined], [{}, {}], [1, "1"]].map(([a, b]) => a === b), [false, true, true, true, true, false, false, false]);
check("an index far before the start", () => ["abc".at(-1e30), [1].at(-1e30), "abc".at(-3)], [undefined, undefined, "a"]);
check("parseInt of many digits", () => parseInt("1234567890123456789px"), 1234567890123456800);
check("toExponential rounds a half up", () => [[25, 0], [-1.25, 1], [35, 0], [1.005, 2], [95, 0], [2, 1]].map(([n, digits]) => n.toExponential(digits)), ["3e+1", "-1.3e+0", "4e+1", "1.00e+0", "1e+2", "2.0e+0"]);
