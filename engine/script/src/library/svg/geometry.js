// Points, rectangles, matrices and transforms: https://svgwg.org/svg2-draft/coords.html#DOMInterfaces
// As in Chromium, the first three are SVG 1.1's own interfaces, and not `DOMPoint`, `DOMRect` and `DOMMatrix`.
"use strict";

(/** @param {Host} host */ (host) => {
  const { native, createCell, objectFor, cellOf, isReadOnly, read, write, defineInterface, defineFields, illegal, toFloat, format } = host.require("svg/cells.js");

  /** @typedef {number[]} Matrix From `a` to `f`. */
  /** @typedef {{ type: number, angle: number, matrix: Matrix }} Transform */

  const IDENTITY = [1, 0, 0, 1, 0, 0];
  const RADIANS = Math.PI / 180;
  /** The functions of a `transform` attribute, by `type`. */
  const FUNCTIONS = ["unknown", "matrix", "translate", "scale", "rotate", "skewX", "skewY"];

  /** @type {(left: Matrix, right: Matrix) => Matrix} */
  const product = ([a, b, c, d, e, f], [g, h, i, j, k, l]) => [a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, a * k + c * l + e, b * k + d * l + f];
  /** @type {(x: number, y: number) => Matrix} */
  const translation = (x, y) => [1, 0, 0, 1, x, y];
  /** @type {(x: number, y: number) => Matrix} */
  const scaling = (x, y) => [x, 0, 0, y, 0, 0];
  /** @type {(x: number, y: number) => Matrix} */
  const skewing = (x, y) => [1, Math.tan(y * RADIANS), Math.tan(x * RADIANS), 1, 0, 0];

  /**
   * Quarter turns are exact.
   * @param {number} degrees
   */
  function rotation(degrees) {
    const [cos, sin] = [Math.cos, Math.sin].map((of) => (degrees % 90 ? of(degrees * RADIANS) : Math.round(of(degrees * RADIANS)) + 0));
    return [cos, sin, 0 - sin, cos, 0, 0];
  }

  /** @param {Matrix} numbers */
  const createMatrix = (numbers = IDENTITY) => objectFor(SVGMatrix, createCell(numbers));
  /** @param {number[]} numbers */
  const createPoint = (numbers = [0, 0]) => objectFor(SVGPoint, createCell(numbers.map(Math.fround)));
  /** @param {number[]} numbers */
  const createRect = (numbers = [0, 0, 0, 0]) => objectFor(SVGRect, createCell(numbers.map(Math.fround)));
  /** @type {(name: string, matrix: Matrix, angle?: number) => Transform} */
  const transformOf = (name, matrix, angle = 0) => ({ type: FUNCTIONS.indexOf(name), angle, matrix });
  /** @param {Matrix} matrix */
  const createTransform = (matrix = IDENTITY) => objectFor(SVGTransform, createCell(transformOf("matrix", matrix)));

  /**
   * The numbers of an `SVGMatrix`, or of anything that `DOMMatrix.fromMatrix` takes.
   * @param {any} matrix
   * @returns {Matrix}
   */
  function numbersOf(matrix) {
    if (matrix instanceof SVGMatrix) return read(matrix);
    if (typeof matrix !== "object" || matrix === null) throw new TypeError("expected a matrix");
    const { a, b, c, d, e, f } = host.require("geometry.js").DOMMatrix.fromMatrix(matrix);
    return [a, b, c, d, e, f];
  }

  class SVGPoint {
    constructor() { illegal(); }

    /** @param {unknown} matrix */
    matrixTransform(matrix) {
      const [x, y] = read(this);
      return createPoint(product(numbersOf(matrix), translation(x, y)).slice(4));
    }
  }
  defineFields(SVGPoint, "xy", toFloat);
  defineInterface(SVGPoint);

  class SVGRect { constructor() { illegal(); } }
  defineFields(SVGRect, ["x", "y", "width", "height"], toFloat);
  defineInterface(SVGRect);

  /** @type {(matrix: SVGMatrix, factor: Matrix) => SVGMatrix} */
  const times = (matrix, factor) => createMatrix(product(read(matrix), factor));

  class SVGMatrix {
    constructor() { illegal(); }
    /** @param {unknown} other */
    multiply(other) { return times(this, numbersOf(other)); }
    /** @type {(x: number, y: number) => SVGMatrix} */
    translate(x, y) { return times(this, translation(toFloat(x), toFloat(y))); }
    /** @param {number} factor */
    scale(factor) { return times(this, scaling(toFloat(factor), toFloat(factor))); }
    /** @type {(x: number, y: number) => SVGMatrix} */
    scaleNonUniform(x, y) { return times(this, scaling(toFloat(x), toFloat(y))); }
    /** @param {number} angle */
    rotate(angle) { return times(this, rotation(toFloat(angle))); }
    flipX() { return times(this, scaling(-1, 1)); }
    flipY() { return times(this, scaling(1, -1)); }
    /** @param {number} angle */
    skewX(angle) { return times(this, skewing(toFloat(angle), 0)); }
    /** @param {number} angle */
    skewY(angle) { return times(this, skewing(0, toFloat(angle))); }

    /** @type {(x: number, y: number) => SVGMatrix} */
    rotateFromVector(x, y) {
      if (!toFloat(x) || !toFloat(y)) throw new DOMException("neither part of the vector may be 0", "InvalidAccessError");
      return times(this, rotation(Math.atan2(y, x) / RADIANS));
    }

    inverse() {
      const [a, b, c, d, e, f] = read(this);
      const determinant = a * d - b * c;
      if (!determinant || !Number.isFinite(determinant)) throw new DOMException("the matrix has no inverse", "InvalidStateError");
      return createMatrix([d, -b, -c, a, c * f - d * e, b * e - a * f].map((number) => number / determinant + 0));
    }
  }
  defineFields(SVGMatrix, "abcdef", Number);
  defineInterface(SVGMatrix);

  /** @type {WeakMap<SvgCell<Transform>, SvgCell<Matrix>>} */
  const matrixCells = new WeakMap();

  /**
   * Changing a transform's matrix makes it a transform of that type.
   * @param {SvgCell<Transform>} cell
   */
  function matrixCellOf(cell) {
    const known = matrixCells.get(cell);
    if (known) return known;
    /** @type {SvgCell<Matrix>} */
    const part = { get: () => cell.get().matrix, set: (matrix) => cell.set(transformOf("matrix", matrix)), attribute: null, objects: [] };
    matrixCells.set(cell, part);
    return part;
  }

  class SVGTransform {
    constructor() { illegal(); }
    get type() { return read(this).type; }
    get angle() { return read(this).angle; }
    get matrix() { return objectFor(SVGMatrix, matrixCellOf(cellOf(this)), isReadOnly(this)); }
    /** @param {unknown} matrix */
    setMatrix(matrix) { write(this, transformOf("matrix", numbersOf(matrix))); }
    /** @type {(x: number, y: number) => void} */
    setTranslate(x, y) { write(this, transformOf("translate", translation(toFloat(x), toFloat(y)))); }
    /** @type {(x: number, y: number) => void} */
    setScale(x, y) { write(this, transformOf("scale", scaling(toFloat(x), toFloat(y)))); }
    /** @param {number} angle */
    setSkewX(angle) { write(this, transformOf("skewX", skewing(toFloat(angle), 0), toFloat(angle))); }
    /** @param {number} angle */
    setSkewY(angle) { write(this, transformOf("skewY", skewing(0, toFloat(angle)), toFloat(angle))); }

    /** @type {(angle: number, x: number, y: number) => void} */
    setRotate(angle, x, y) {
      [angle, x, y] = [angle, x, y].map(toFloat);
      const matrix = [translation(x, y), rotation(angle), translation(-x, -y)].reduce(product);
      write(this, transformOf("rotate", matrix, angle));
    }
  }
  defineInterface(SVGTransform, { SVG_TRANSFORM_: FUNCTIONS.join(" ").toUpperCase() });

  /**
   * The one point that a rotation leaves where it is, unless that is the origin.
   * @param {Matrix} matrix
   */
  function centreOf([cos, sin, , , e, f]) {
    if (cos === 1 || (e === 0 && f === 0)) return [];
    const [lever, rounded] = [sin / (1 - cos), (/** @type {number} */ number) => Number(number.toFixed(6))];
    return [(e - f * lever) / 2, (f + e * lever) / 2].map(rounded);
  }

  /** @param {Transform} transform */
  function writeTransform({ type, angle, matrix }) {
    const [a, , , d, e, f] = matrix;
    const name = FUNCTIONS[type];
    const numbers = { matrix, translate: [e, f], scale: [a, d], rotate: [angle, ...centreOf(matrix)] }[name] ?? [angle];
    return `${name}(${numbers.map(format).join(" ")})`;
  }

  const ALIGNS = ["unknown", "none", ...["Min", "Mid", "Max"].flatMap((y) => ["Min", "Mid", "Max"].map((x) => `x${x}Y${y}`))];
  const FITS = ["unknown", "meet", "slice"];

  /** @type {(words: string[]) => (value: any) => number} */
  const indexInto = (words) => (value) => {
    const index = value & 0xffff;
    if (index === 0 || index >= words.length) throw new DOMException(`${index} is none of the constants`, "NotSupportedError");
    return index;
  };

  class SVGPreserveAspectRatio {
    constructor() { illegal(); }
    get align() { return read(this)[0]; }
    set align(value) { write(this, [indexInto(ALIGNS)(value), read(this)[1]]); }
    get meetOrSlice() { return read(this)[1]; }
    set meetOrSlice(value) { write(this, [read(this)[0], indexInto(FITS)(value)]); }
  }
  defineInterface(SVGPreserveAspectRatio, { SVG_PRESERVEASPECTRATIO_: ALIGNS.join(" ").toUpperCase(), SVG_MEETORSLICE_: FITS.join(" ").toUpperCase() });

  /** @param {number[]} numbers */
  const writeNumbers = (numbers) => numbers.map(format).join(" ");

  /** @type {LibraryFiles["svg/geometry.js"]} */
  const types = {
    Point: { interface: SVGPoint, parseList: (text) => native.parsePoints(text).map((point) => point.map(Math.fround)), write: writeNumbers },
    Transform: {
      interface: SVGTransform,
      parseList: (text) => native.parseTransforms(text)?.map(([type, angle, ...matrix]) => ({ type, angle, matrix })) ?? null,
      write: writeTransform,
    },
    Rect: {
      interface: SVGRect,
      parse(text) {
        const numbers = native.parseNumbers(text);
        return numbers?.length === 4 ? numbers.map(Math.fround) : null;
      },
      write: writeNumbers,
    },
    PreserveAspectRatio: {
      interface: SVGPreserveAspectRatio,
      parse(text) {
        const [align, fit = "meet", ...rest] = text.trim().split(/\s+/);
        const indices = [ALIGNS.indexOf(align), FITS.indexOf(fit)];
        return rest.length === 0 && indices.every((index) => index > 0) ? indices : null;
      },
      write: ([align, fit]) => `${ALIGNS[align]} ${FITS[fit]}`,
    },
    createSVGTransformFromMatrix: (matrix) => createTransform(numbersOf(matrix)),
    combine: (transforms) => transformOf("matrix", transforms.map(({ matrix }) => matrix).reduce(product)),
  };

  return {
    SVGMatrix, SVGPoint, SVGPreserveAspectRatio, SVGRect, SVGTransform, ...types,
    createSVGMatrix: createMatrix, createSVGPoint: createPoint, createSVGRect: createRect, createSVGTransform: createTransform,
  };
});
