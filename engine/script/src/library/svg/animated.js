// The objects that reflect an attribute: https://svgwg.org/svg2-draft/types.html#DOMInterfacesForReflectingSVGAttributes
// DEVIATION: there is no SMIL animation, so `animVal` always has the value of `baseVal`.
"use strict";

(/** @param {Host} host */ (host) => {
  const { native, createCell, reflect, objectFor, read, defineInterface, illegal, toFloat, format } = host.require("svg/cells.js");

  /**
   * What is behind one of these objects. Only a value that is no object can be set.
   * @typedef {{ get(isReadOnly: boolean): unknown, set?(value: unknown): void }} Access
   * @typedef {(element: Element, reflection: SvgReflection) => Access} Kind
   */

  /** @type {(syntax: SvgSyntax<any>, convert: (value: any) => unknown) => Kind} */
  const plain = (syntax, convert) => (element, reflection) => {
    const cell = reflect(element, reflection, syntax);
    return { get: () => cell.get(), set: (value) => cell.set(convert(value)) };
  };

  /** @type {(typeOf: () => SvgType<any>) => Kind} */
  const object = (typeOf) => (element, reflection) => {
    const type = typeOf();
    const cell = reflect(element, reflection, type);
    return { get: (isReadOnly) => objectFor(type.interface, cell, isReadOnly) };
  };

  /** @type {Kind} */
  const list = (element, reflection) => ({ get: host.require("svg/lists.js").reflectList(element, reflection) });

  /**
   * One number of an attribute such as `stdDeviation`, whose second number may be left out.
   * @param {number} index
   * @returns {SvgSyntax<number>}
   */
  function partOfPair(index) {
    /** @param {string} text */
    function parsePair(text) {
      const numbers = native.parseNumbers(text) ?? [];
      return [1, 2].includes(numbers.length) ? [numbers[0], numbers[1] ?? numbers[0]].map(Math.fround) : null;
    }
    return {
      parse: (text) => parsePair(text)?.[index] ?? null,
      write: (number, before) => [...new Set((parsePair(before) ?? [0, 0]).with(index, number))].map(format).join(" "),
    };
  }

  /** @type {(convert: (value: any) => number, round: (number: number) => number) => Kind} */
  const numeric = (convert, round) => (element, reflection) => {
    const [, , , part] = reflection;
    const { parse, write } = part ? partOfPair("xy".indexOf(part)) : host.require("svg/amounts.js").Number;
    /** @param {string} text */
    function parseRounded(text) {
      const number = parse(text);
      return number === null ? null : round(number);
    }
    return plain({ parse: parseRounded, write }, convert)(element, reflection);
  };

  /** @type {Kind} */
  function enumeration(element, reflection) {
    const [, name, , keywords] = reflection;
    const words = ["", ...keywords.split(" ")];
    // Any angle in a marker's `orient` counts as the word `0`.
    const wordIn = (/** @type {string} */ text) => (name === "orient" && host.require("svg/amounts.js").Angle.parse(text) ? "0" : text);
    /** @param {any} value */
    function convert(value) {
      const index = value & 0xffff;
      if (!words[index]) throw new TypeError(`${index} is none of the constants for ${name}`);
      return index;
    }
    return plain({ parse: (text) => (text && words.includes(wordIn(text)) ? words.indexOf(wordIn(text)) : null), write: (index) => words[index] }, convert)(element, reflection);
  }

  /** @type {Record<string, Kind>} Those whose value is an object. */
  const OBJECTS = {
    Angle: object(() => host.require("svg/amounts.js").Angle),
    Length: object(() => host.require("svg/amounts.js").Length),
    PreserveAspectRatio: object(() => host.require("svg/geometry.js").PreserveAspectRatio),
    Rect: object(() => host.require("svg/geometry.js").Rect),
    LengthList: list,
    NumberList: list,
    TransformList: list,
  };

  /** @type {Record<string, Kind>} */
  const KINDS = {
    ...OBJECTS,
    Boolean: plain({ parse: (text) => text === "true", write: String }, Boolean),
    Enumeration: enumeration,
    Integer: numeric((value) => value | 0, Math.trunc),
    Number: numeric(toFloat, Math.fround),
    String: plain({ parse: (text) => text, write: (text) => text }, (value) => `${value}`),
  };

  /** @param {string} kind */
  function createInterface(kind) {
    const type = class {
      constructor() { illegal(); }
      get baseVal() { return read(this).get(false); }
      set baseVal(value) { read(this).set(value); }
      get animVal() { return read(this).get(true); }
    };
    if (kind in OBJECTS) Object.defineProperty(type.prototype, "baseVal", { set: undefined });
    defineInterface(Object.defineProperty(type, "name", { value: `SVGAnimated${kind}` }));
    return type;
  }

  const interfaces = Object.fromEntries(Object.keys(KINDS).map((kind) => [`SVGAnimated${kind}`, createInterface(kind)]));

  /**
   * The value of the property of `element` that `reflection` describes.
   * @param {Element} element
   * @param {SvgReflection} reflection
   */
  function create(element, ...reflection) {
    const [kind, , , detail] = reflection;
    // Lists of points and of strings have no animated object around them.
    if (!(kind in KINDS)) return list(element, reflection).get(detail === "read-only");
    return objectFor(interfaces[`SVGAnimated${kind}`], createCell(KINDS[kind](element, reflection)));
  }

  return { ...interfaces, create };
});
