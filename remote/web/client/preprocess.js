// Enough of GLSL's preprocessor to see which declarations a shader has.

/** @type {Record<string, (a: number, b: number) => number | boolean>[]} From the loosest to the tightest. */
const OPERATORS = [
  { "||": (a, b) => Boolean(a || b) },
  { "&&": (a, b) => Boolean(a && b) },
  { "==": (a, b) => a === b, "!=": (a, b) => a !== b },
  { "<": (a, b) => a < b, ">": (a, b) => a > b, "<=": (a, b) => a <= b, ">=": (a, b) => a >= b },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "*": (a, b) => a * b, "/": (a, b) => Math.trunc(a / b), "%": (a, b) => a % b },
];

/** @param {string} text */
const tokensOf = (text) => text.match(/\w+|[<>=!]=|&&|\|\||\S/g) ?? [];

/**
 * Takes an expression of integers from the front of `tokens`.
 * @param {string[]} tokens
 * @param {Map<string, number>} constants any other name is 0
 * @param {number} [level] among the operators
 * @returns {number}
 */
export function evaluate(tokens, constants, level = 0) {
  if (level < OPERATORS.length) {
    let value = evaluate(tokens, constants, level + 1);
    while (Object.hasOwn(OPERATORS[level], tokens[0])) {
      value = Number(OPERATORS[level][String(tokens.shift())](value, evaluate(tokens, constants, level + 1)));
    }
    return value;
  }
  const token = tokens.shift() ?? "";
  if (token === "!") return Number(!evaluate(tokens, constants, level));
  if (token === "-" || token === "+") return Number(`${token}1`) * evaluate(tokens, constants, level);
  if (token !== "(") return constants.get(token) ?? (Number(token) || 0);
  const value = evaluate(tokens, constants);
  tokens.shift();
  return value;
}

/**
 * A macro with parameters is not expanded, so what it mentions counts as used.
 * @param {string} source
 * @param {string[]} extensions those that shaders may use
 * @returns {{ tokens: string[], mentioned: string[] }}
 */
export function preprocess(source, extensions) {
  const predefined = ["GL_ES", "GL_FRAGMENT_PRECISION_HIGH", ...extensions.map((name) => `GL_${name}`)];
  const macros = new Map(predefined.map((name) => [name, ["1"]])).set("__VERSION__", ["100"]);
  /** @type {[string[], string[], { isOn: boolean, wasTaken: boolean }[]]} */
  const [tokens, mentioned, branches] = [[], [], []];

  /** @type {(list: string[], open?: string[]) => string[]} */
  const expand = (list, open = []) =>
    list.flatMap((token) => (macros.has(token) && !open.includes(token) ? expand(macros.get(token) ?? [], [...open, token]) : token));

  /** @param {string} text */
  function holds(text) {
    const known = text.replace(/\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))/g, (_, a, b) => (macros.has(a ?? b) ? "1" : "0"));
    return evaluate(expand(tokensOf(known)), new Map()) !== 0;
  }

  for (const line of source.replace(/\\\r?\n/g, "").replace(/\/\*[^]*?\*\/|\/\/.*/g, " ").split(/[\r\n]/)) {
    const [, directive, rest] = /^\s*#\s*(\w*)\s*(.*)/.exec(line) ?? [];
    const [name = "", ...body] = tokensOf(rest ?? "");
    if (directive?.startsWith("if")) branches.push({ isOn: false, wasTaken: false });
    const branch = branches[branches.length - 1];
    if (branch && /^(if|ifdef|ifndef|elif|else)$/.test(directive)) {
      const isTrue = directive.endsWith("def") ? macros.has(name) === (directive === "ifdef") : directive === "else" || holds(rest);
      branch.isOn = isTrue && !branch.wasTaken;
      branch.wasTaken ||= isTrue;
    } else if (directive === "endif") {
      branches.pop();
    } else if (branches.every(({ isOn }) => isOn)) {
      if (directive === undefined) tokens.push(...expand(tokensOf(line)));
      if (directive === "undef") macros.delete(name);
      if (directive !== "define") continue;
      const hasParameters = rest[name.length] === "(";
      macros.set(name, hasParameters ? [name] : body);
      if (hasParameters) mentioned.push(...body);
    }
  }
  return { tokens, mentioned };
}
