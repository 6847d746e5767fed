// Reads a shader's attributes and uniforms, so that the client can name them without asking the server.
import { GL } from "./connection.js";
import { evaluate, preprocess } from "./preprocess.js";

/**
 * @typedef {{ name: string, type: number, size: number }} Active as a `WebGLActiveInfo`
 * @typedef {{ name: string, type: string | Variable[], length?: number }} Variable a struct's type is its fields
 */

const QUALIFIERS = ["attribute", "uniform", "const", "lowp", "mediump", "highp"];
/** @type {Record<string, number>} */
const TYPES = { float: GL.FLOAT, int: GL.INT, bool: GL.BOOL, sampler2D: GL.SAMPLER_2D, samplerCube: GL.SAMPLER_CUBE };
for (const [prefix, name] of [["vec", "FLOAT_VEC"], ["ivec", "INT_VEC"], ["bvec", "BOOL_VEC"], ["mat", "FLOAT_MAT"]]) {
  for (const size of [2, 3, 4]) TYPES[prefix + size] = GL[name + size];
}

/**
 * GL lists an array of structs by element and field, and any other array once.
 * @param {Variable} variable
 * @returns {Active[]}
 */
function flatten({ name, type, length }) {
  if (typeof type === "string") return [{ name: length ? `${name}[0]` : name, type: TYPES[type], size: length ?? 1 }];
  const elements = length ? Array.from({ length }, (_, index) => `${name}[${index}]`) : [name];
  return elements.flatMap((element) => type.flatMap((field) => flatten({ ...field, name: `${element}.${field.name}` })));
}

/**
 * Those that the shader mentions again after it has declared them.
 * @param {string} source
 * @param {string[]} extensions
 * @returns {Record<string, Active[]>} under `attribute` and `uniform`
 */
export function declarationsOf(source, extensions) {
  const { tokens, mentioned } = preprocess(source, extensions);
  const everything = [...tokens, ...mentioned];
  /** @type {[Map<string, Variable[]>, Map<string, number>, Record<string, Active[]>]} */
  const [structs, constants, found] = [new Map(), new Map(), { attribute: [], uniform: [] }];
  /** @param {string} token */
  const take = (token) => tokens[0] === token && Boolean(tokens.shift());

  /**
   * @param {string[]} ends
   * @returns {string[]} what comes before the first of them that is outside all brackets, or up to a closing brace
   */
  function takeUntil(ends) {
    let [count, depth] = [0, 0];
    while (count < tokens.length && (depth > 0 || !ends.includes(tokens[count]))) {
      const token = tokens[count++];
      depth += Number("([{".includes(token)) - Number(")]}".includes(token));
      if (token === "}" && depth <= 0) break;
    }
    return tokens.splice(0, count);
  }

  /** @returns {Variable["type"]} */
  function readType() {
    while (QUALIFIERS.includes(tokens[0])) tokens.shift();
    const word = tokens.shift() ?? "";
    if (word !== "struct") return structs.get(word) ?? word;
    const [name, fields] = [takeUntil(["{"]).join(), /** @type {Variable[]} */ ([])];
    take("{");
    while (tokens.length && !take("}")) fields.push(...readDeclaration());
    structs.set(name, fields);
    return fields;
  }

  /** @returns {Variable[]} */
  function readDeclaration() {
    const [type, variables] = [readType(), /** @type {Variable[]} */ ([])];
    while (tokens.length && !take(";")) {
      const name = tokens.shift() ?? "";
      const length = take("[") ? Math.min(Math.max(1, evaluate(takeUntil(["]"]), constants)), 4096) : undefined;
      take("]");
      if (take("=")) constants.set(name, evaluate(takeUntil([",", ";"]), constants));
      take(",");
      variables.push({ name, type, length });
    }
    return variables;
  }

  while (tokens.length) {
    const first = tokens[0];
    if (["attribute", "uniform", "const", "struct"].includes(first)) {
      const used = readDeclaration().filter(({ name }) => everything.indexOf(name) !== everything.lastIndexOf(name));
      found[first]?.push(...used.flatMap(flatten));
    } else {
      takeUntil([";"]);
      take(";");
    }
  }
  return found;
}
