// What keeps SVG's objects and an element's attributes in step: https://svgwg.org/svg2-draft/types.html#SVGDOMOverview
//
// The attribute is the only state. An object such as an `SVGLength` shows a *cell*. A cell that belongs to an
// attribute parses that again when its text has changed, and writes it when script changes the object.
"use strict";

(/** @param {Host} host @returns {SvgCells} */ (host) => {
  const native = host.svg();
  const SHOWN = Symbol("shown");

  /** @template T */
  class Cell {
    /**
     * @param {T} value
     * @param {SvgAttribute | null} attribute
     */
    constructor(value, attribute) {
      this.value = value;
      this.attribute = attribute;
      /** @type {any[]} */
      this.objects = [];
    }

    get() {
      this.attribute?.refresh();
      return this.value;
    }

    /** @param {T} value */
    set(value) {
      this.attribute?.refresh();
      this.value = value;
      this.attribute?.store();
    }
  }

  /**
   * The cell of a whole attribute. If that is missing or has an error, its initial value counts.
   * @type {SvgCells["reflect"]}
   */
  function reflect(element, [, name, initial, axis], syntax, onParse) {
    /** @type {string | null | undefined} What the cell's value was parsed from, or written as. */
    let known;
    /** @type {SvgAttribute} */
    const attribute = {
      element,
      axis,
      refresh() {
        const text = native.get(element, name);
        if (text === known) return;
        const parsed = /** @type {any} */ ((text === null ? null : syntax.parse(text)) ?? syntax.parse(initial));
        onParse?.(parsed, cell.value, attribute);
        [known, cell.value] = [text, parsed];
      },
      store() {
        known = syntax.write(cell.value, known ?? initial);
        native.set(element, name, known);
      },
    };
    /** @type {Cell<any>} */
    const cell = new Cell(undefined, attribute);
    return cell;
  }

  /** @type {SvgCells["attach"]} */
  const attach = (object, cell, isReadOnly) => Object.defineProperty(object, SHOWN, { value: { cell, isReadOnly } });

  /** @param {any} object */
  function shownBy(object) {
    if (!object?.[SHOWN]) throw new TypeError("Illegal invocation");
    return object[SHOWN];
  }

  /** @param {any} object */
  function requireWritable(object) {
    if (shownBy(object).isReadOnly) throw new DOMException("the object is read-only", "NoModificationAllowedError");
  }

  /** @param {any} object */
  const read = (object) => shownBy(object).cell.get();

  /** @type {SvgCells["write"]} */
  function write(object, value) {
    requireWritable(object);
    shownBy(object).cell.set(value);
  }

  /**
   * Gives a class what Web IDL gives an interface. `constants` has a prefix for each list of names, which count from 0.
   * @type {SvgCells["defineInterface"]}
   */
  function defineInterface(type, constants = {}) {
    for (const name of Object.getOwnPropertyNames(type.prototype)) {
      Object.defineProperty(type.prototype, name, { enumerable: name !== "constructor" });
    }
    Object.defineProperty(type.prototype, Symbol.toStringTag, { value: type.name, configurable: true });
    for (const [prefix, names] of Object.entries(constants)) {
      names.split(" ").forEach((name, value) => {
        for (const holder of [type, type.prototype]) Object.defineProperty(holder, prefix + name, { value, enumerable: true });
      });
    }
  }

  /**
   * Gives a class whose value is an array a property for each of its numbers.
   * @type {SvgCells["defineFields"]}
   */
  function defineFields(type, names, convert) {
    [...names].forEach((name, index) => Object.defineProperty(type.prototype, name, {
      get() { return read(this)[index]; },
      set(value) {
        const number = convert(value);
        write(this, read(this).with(index, number));
      },
      configurable: true,
    }));
  }

  return {
    native, reflect, attach, requireWritable, read, write, defineInterface, defineFields,
    createCell: (value, attribute = null) => new Cell(value, attribute),
    objectFor: (type, cell, isReadOnly = false) => (cell.objects[Number(isReadOnly)] ??= attach(Object.create(type.prototype), cell, isReadOnly)),
    cellOf: (object) => shownBy(object).cell,
    isReadOnly: (object) => shownBy(object).isReadOnly,
    illegal() { throw new TypeError("Illegal constructor"); },
    needs(count, values) {
      if (values.length < count) throw new TypeError(`the method needs ${count} argument${count > 1 ? "s" : ""}, but got ${values.length}`);
    },
    expect(type, value) {
      if (!(value instanceof type)) throw new TypeError(`expected an object of type ${type.name}`);
      return read(value);
    },
    toFloat(value) {
      const float = Math.fround(value);
      if (!Number.isFinite(float)) throw new TypeError("expected a finite number");
      return float;
    },
    // Chromium writes six digits.
    format: (number) => String(Number(number.toPrecision(6))),
  };
});
