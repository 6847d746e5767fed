// Expressions as a minifier writes them, with effects inside operands, and arithmetic at the edges of 32 bits.
/* global TOPICS, words */
"use strict";

TOPICS.expressions = {
  depthLimit: 7,
  rules: {
    program: [`
const all = (...values) => values.join('|');
@test*4`],
    test: [`{
  function run(a, b) {
    @declaration c = @value, o = { x: 1, y: '2' }, list = [1, 2, 3];
    @@capture
    log(@compound);
    log(@compound);
    return [a, b, c, o.x, o.y, list.join()];
  }
  attempt(run, 1, 2); attempt(run, @value, @value); attempt(run, @value, @value);
}`],
    declaration: words("var let"),
    // A variable that a closure or `eval` can reach is kept in a scope, and any other in a register.
    capture: ["const bump = () => 1;", "const bump = () => 1;", "const bump = () => a++;", "const bump = () => eval('++b');"],
    variable: words("a a a b c"),
    place: ["a", "@variable", "@variable", "@variable", "o.x", "o.y", "list[@operand & 3]", "o[@operand]"],
    operand: ["@variable", "@variable", "@value", "(@effect)", "(@effect)", "(@compound)"],
    effect: [
      "@variable = @value",
      "@place = @operand",
      "@place @assignment @operand",
      "@place++",
      "@place--",
      "++@place",
      "--@place",
      "bump()",
      "[@place, @place = @operand] = [@operand, @operand], @variable",
      "{ x: @place, z: @place = @operand } = o, @variable",
    ],
    compound: [
      "@variable @operator (@variable = @value)",
      "@effect",
      "@operand @operator @operand",
      "@variable @operator (@effect)",
      "@variable @assignment (@effect)",
      "@unary @operand",
      "@operand ? @operand : @operand",
      "@variable < (@effect) ? @variable : @operand",
      "(@operand, @operand)",
      "all(@operand, @operand, @operand)",
      "all(@variable, ...[@operand], @operand)",
      "[@operand, @operand, @operand].join()",
      "JSON.stringify({ k: @operand, ['k' + @operand]: @operand })",
      "`${@operand}-${@operand}`",
      "all`${@operand}-${@operand}`",
      "o?.[@operand] ?? @operand",
      "o[@variable] = (@effect)",
      "o.x = (o = { x: @operand, y: 0 }).y",
      "list[(list = [@operand, 8], 0)]",
      "@variable + { valueOf() { return @operand; } }",
    ],
    operator: words("+ + + - * / % & | ^ << >> >>> < <= > >= == != === !== && || ??"),
    assignment: words("+= += -= *= /= %= &= |= ^= <<= >>= >>>= &&= ||= ??="),
    unary: words("- + ~ ! typeof void"),
  },
};

TOPICS.arithmetic = {
  depthLimit: 6,
  rules: {
    program: ["@test*6"],
    test: [`{
  const run = (a, b) => { @body; };
  attempt(run, @number, @number); attempt(run, @number, @number); attempt(run, @number, @value);
  attempt(run, @integer, @integer); attempt(run, @integer, @integer); attempt(run, @integer, @integer);
}`],
    integer: words("0 1 (-1) (-1) 2 (-2) 31 32 65536 2147483647 (-2147483648) (-2147483648)"),
    body: [
      "return @result",
      "return @result",
      "return @result",
      "a @operator= b; return a",
      "return [a++, a, --b, b]",
      "if (@operand @comparison @operand) return 'yes'; return 'no'",
      "return [(a | 0).toString(2 + @digit), (a >>> 0).toString(16), a.toFixed(@digit), String(a)]",
      "return BigInt.asIntN(40, BigInt(a) @bigOperator BigInt(b % 70))",
    ],
    operand: ["a", "a", "b", "b", "@number", "@integer", "(@result)"],
    result: [
      "a + b",
      "@operand @operator @operand",
      "@operand @operator @operand",
      "@operand @operator @operand",
      "@operand @comparison @operand",
      "- @operand",
      "~ @operand",
      // The last digits of a power are left to the engine.
      "Math.fround(@operand ** @operand)",
      "Math.@function(@operand, @operand)",
    ],
    operator: words("+ - * * / % % & | ^ << >> >>>"),
    bigOperator: words("+ - * / % & | ^ << >>"),
    comparison: words("< <= > >= == ==="),
    function: words("abs round floor ceil trunc sign min max imul clz32 fround sqrt"),
  },
};
