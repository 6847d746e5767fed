check("a case that skips a declaration", () => thrown(() => {
  switch (1) {
    case 0: let early = 1;
    case 1: return early;
  }
}), "ReferenceError");
check("assigning before the declaration", () => [thrown(() => { x = 1; let x; }), thrown(() => { [x] = [1]; let x; })], ["ReferenceError", "ReferenceError"]);
check("a var named like a parameter", () => [(function (a, b = 1) { var a; return a + b; })(5), (function (a, f = () => a) { var a = 2; return [a, f()]; })(1)], [6, [2, 1]]);
check("a function in a block of strict code stays there", () => {
  "use strict";
  const helper = () => "outer";
  return (function () {
    { function helper() {} }
    return helper();
  })();
}, "outer");
check("a scope of many names", () => {
  const names = Array.from({ length: 300 }, (_, index) => `v${index}`);
  const declarations = names.map((name, index) => [`var ${name} = ${index};`, `const ${name} = ${index};`, `let ${name} = ${index};`][index % 3]);
  return new Function(`${declarations.join("")} return ${names.join("+")} + (() => v299 + v10)()`)();
}, 44850 + 309);
