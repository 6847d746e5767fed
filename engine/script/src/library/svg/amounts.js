// Numbers, lengths and angles: https://svgwg.org/svg2-draft/types.html#DOMInterfacesForBasicDataTypes
"use strict";

(/** @param {Host} host */ (host) => {
  const { native, createCell, objectFor, cellOf, read, write, requireWritable, defineInterface, illegal, needs, expect, toFloat, format } = host.require("svg/cells.js");

  /** @typedef {[number: number, unit: number]} Amount Its unit is an index into `suffixes`. */

  /**
   * What sets lengths and angles apart.
   * @typedef {object} Units
   * @property {string[]} suffixes By `unitType`. The first has no constant of its own, so script cannot ask for it.
   * @property {(text: string) => Amount | null} parse
   * @property {(unit: number, object: object) => number} scale The size of a unit, in pixels or in degrees.
   */

  const UNITLESS = 1;

  /** @type {Units} */
  const LENGTHS = {
    suffixes: ["", "", "%", "em", "ex", "px", "cm", "mm", "in", "pt", "pc"],
    parse(text) {
      const lengths = parseLengths(text);
      return lengths?.length === 1 && !text.includes(",") ? lengths[0] : null;
    },
    scale(unit, length) {
      const { attribute } = cellOf(length);
      const pixels = native.pixelsPerUnit(unit, attribute?.axis ?? "", attribute?.element ?? null);
      if (pixels === null) throw new DOMException("a relative length needs an element in a page", "NotSupportedError");
      return pixels;
    },
  };

  /** @type {Units} */
  const ANGLES = {
    suffixes: ["turn", "", "deg", "rad", "grad"],
    parse(text) {
      const [, digits, suffix] = /** @type {string[]} */ (/^(.*?)(turn|deg|rad|grad|)$/s.exec(text.trim()));
      const numbers = /[\s,]/.test(digits) ? null : native.parseNumbers(digits);
      return numbers?.length === 1 ? [Math.fround(numbers[0]), ANGLES.suffixes.indexOf(suffix)] : null;
    },
    scale: (unit) => [360, 1, 1, 180 / Math.PI, 0.9][unit],
  };

  /** @type {(text: string) => Amount[] | null} */
  const parseLengths = (text) => native.parseLengths(text)?.map(([number, unit]) => [Math.fround(number), unit]) ?? null;
  /** @type {(units: Units) => (amount: Amount) => string} */
  const writer = ({ suffixes }) => ([number, unit]) => format(number) + suffixes[unit];

  /**
   * Gives `type` the members that lengths and angles share.
   * @param {Function} type
   * @param {Units} units
   */
  function addMembers(type, units) {
    /** @param {number} unitType */
    function toUnit(unitType) {
      const unit = unitType & 0xffff;
      if (unit < UNITLESS || unit >= units.suffixes.length) throw new DOMException(`${unit} is no type of unit`, "NotSupportedError");
      return unit;
    }
    /** @type {(object: object, size: number, unit: number) => void} */
    function setSize(object, size, unit) {
      requireWritable(object);
      const number = Math.fround(size / units.scale(unit, object));
      if (!Number.isFinite(number)) throw new DOMException("the value cannot be given in that unit", "NotSupportedError");
      write(object, [number, unit]);
    }
    /** @param {object} object */
    function sizeOf(object) {
      const [number, unit] = read(object);
      return Math.fround(number * units.scale(unit, object));
    }

    Object.defineProperties(type.prototype, Object.getOwnPropertyDescriptors({
      get unitType() { return read(this)[1]; },
      get value() { return sizeOf(this); },
      set value(size) { setSize(this, toFloat(size), read(this)[1]); },
      get valueInSpecifiedUnits() { return read(this)[0]; },
      set valueInSpecifiedUnits(number) { write(this, [toFloat(number), read(this)[1]]); },
      get valueAsString() { return writer(units)(read(this)); },
      set valueAsString(value) {
        const text = String(value);
        requireWritable(this);
        const amount = units.parse(text.toLowerCase());
        if (!amount) throw new DOMException(`'${text}' is no valid ${type.name}`, "SyntaxError");
        write(this, amount);
      },
      /** @type {(unitType: number, number: number) => void} */
      newValueSpecifiedUnits(unitType, number) {
        const float = toFloat(number);
        requireWritable(this);
        write(this, [float, toUnit(unitType)]);
      },
      /** @param {number} unitType */
      convertToSpecifiedUnits(unitType) {
        needs(1, arguments);
        requireWritable(this);
        setSize(this, sizeOf(this), toUnit(unitType));
      },
    }));
  }

  class SVGLength { constructor() { illegal(); } }
  addMembers(SVGLength, LENGTHS);
  defineInterface(SVGLength, { SVG_LENGTHTYPE_: "UNKNOWN NUMBER PERCENTAGE EMS EXS PX CM MM IN PT PC" });

  class SVGAngle { constructor() { illegal(); } }
  addMembers(SVGAngle, ANGLES);
  defineInterface(SVGAngle, { SVG_ANGLETYPE_: "UNKNOWN UNSPECIFIED DEG RAD GRAD" });

  class SVGNumber {
    constructor() { illegal(); }
    get value() { return read(this); }
    set value(number) { write(this, toFloat(number)); }
  }
  defineInterface(SVGNumber);

  /**
   * A gradient's `offset` may be a percentage.
   * @param {string} text
   */
  function parseNumber(text) {
    const [number, unit] = LENGTHS.parse(text) ?? [0, 0];
    if (LENGTHS.suffixes[unit] === "%") return Math.fround(number / 100);
    return unit === UNITLESS ? number : null;
  }

  return {
    SVGAngle, SVGLength, SVGNumber,
    Angle: { interface: SVGAngle, parse: ANGLES.parse, write: writer(ANGLES) },
    Length: { interface: SVGLength, parse: LENGTHS.parse, parseList: parseLengths, write: writer(LENGTHS) },
    Number: { interface: SVGNumber, parse: parseNumber, parseList: (/** @type {string} */ text) => native.parseNumbers(text)?.map(Math.fround) ?? null, write: format },
    createSVGAngle: () => objectFor(SVGAngle, createCell([0, UNITLESS])),
    createSVGLength: () => objectFor(SVGLength, createCell([0, UNITLESS])),
    createSVGNumber: () => objectFor(SVGNumber, createCell(0)),
    /** @type {(marker: Element, angle: unknown) => void} */
    setOrientToAngle: (marker, angle) => native.set(marker, "orient", writer(ANGLES)(expect(SVGAngle, angle))),
  };
});
