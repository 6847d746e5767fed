// Lists of lengths, numbers, points, transforms and strings: https://svgwg.org/svg2-draft/types.html#ListInterfaces
// A list's value is an array of cells, one for each item.
"use strict";

(/** @param {Host} host */ (host) => {
  const { createCell, reflect, objectFor, attach, cellOf, isReadOnly, requireWritable, read, defineInterface, illegal, needs, expect } = host.require("svg/cells.js");

  /** @typedef {SvgCell<any>} Item */

  class SVGLengthList { constructor() { illegal(); } }
  class SVGNumberList { constructor() { illegal(); } }
  class SVGPointList { constructor() { illegal(); } }
  class SVGStringList { constructor() { illegal(); } }

  class SVGTransformList {
    constructor() { illegal(); }

    /** @param {unknown} matrix */
    createSVGTransformFromMatrix(matrix) {
      return host.require("svg/geometry.js").createSVGTransformFromMatrix(matrix);
    }

    consolidate() {
      requireWritable(this);
      /** @type {Item[]} */
      const items = read(this);
      if (items.length === 0) return null;
      const { Transform, combine } = host.require("svg/geometry.js");
      const item = createCell(combine(items.map((item) => item.get())));
      splice(this, 0, items.length, item);
      return show(Transform, item, this);
    }
  }

  /** @type {SvgItemType<string>} */
  const STRING = { parseList: (text) => text.split(/[\s,]+/).filter(Boolean), write: (text) => text };

  /** @type {Record<string, [list: Function, itemType: () => SvgItemType<any>]>} */
  const KINDS = {
    LengthList: [SVGLengthList, () => host.require("svg/amounts.js").Length],
    NumberList: [SVGNumberList, () => host.require("svg/amounts.js").Number],
    PointList: [SVGPointList, () => host.require("svg/geometry.js").Point],
    StringList: [SVGStringList, () => STRING],
    TransformList: [SVGTransformList, () => host.require("svg/geometry.js").Transform],
  };

  /** @type {(type: SvgItemType<any>, item: Item, list: object) => any} */
  const show = (type, item, list) => (type.interface ? objectFor(type.interface, item, isReadOnly(list)) : item.get());

  /**
   * Replaces `count` items from `start` on. Those that leave keep their values, but no longer reflect anything.
   * @param {object} list
   * @param {number} start
   * @param {number} count
   * @param {Item[]} added
   */
  function splice(list, start, count, ...added) {
    const cell = cellOf(list);
    /** @type {Item[]} */
    const items = cell.get();
    for (const item of items.slice(start, start + count)) item.attribute = null;
    for (const item of added) item.attribute = cell.attribute;
    cell.set(items.toSpliced(start, count, ...added));
  }

  /** @type {(list: object, index: number) => number} */
  function existing(list, index) {
    if (index >= read(list).length) throw new DOMException(`the list has no item ${index}`, "IndexSizeError");
    return index;
  }

  /**
   * @param {Function} type
   * @param {() => SvgItemType<any>} itemType
   */
  function addMembers(type, itemType) {
    /**
     * The cell that `value` gets in `list`. One that is part of something else is copied.
     * @type {(list: object, value: unknown) => Item}
     */
    function itemOf(list, value) {
      const wanted = itemType().interface;
      const own = wanted ? expect(wanted, value) : String(value);
      requireWritable(list);
      return wanted && !cellOf(value).attribute && !isReadOnly(value) ? cellOf(value) : createCell(own);
    }
    /** @type {(list: object, start: number, count: number, item: Item) => any} */
    function put(list, start, count, item) {
      splice(list, start, count, item);
      return show(itemType(), item, list);
    }

    Object.defineProperties(type.prototype, Object.getOwnPropertyDescriptors({
      get length() { return read(this).length; },
      get numberOfItems() { return read(this).length; },
      clear() {
        requireWritable(this);
        splice(this, 0, Infinity);
      },
      /** @param {unknown} value */
      initialize(value) { return put(this, 0, Infinity, itemOf(this, value)); },
      /** @param {unknown} value */
      appendItem(value) { return put(this, Infinity, 0, itemOf(this, value)); },
      /** @param {number} index */
      getItem(index) {
        needs(1, arguments);
        return show(itemType(), read(this)[existing(this, index >>> 0)], this);
      },
      /** @type {(value: unknown, index: number) => any} */
      insertItemBefore(value, index) {
        needs(2, arguments);
        return put(this, index >>> 0, 0, itemOf(this, value));
      },
      /** @type {(value: unknown, index: number) => any} */
      replaceItem(value, index) {
        needs(2, arguments);
        const item = itemOf(this, value);
        return put(this, existing(this, index >>> 0), 1, item);
      },
      /** @param {number} index */
      removeItem(index) {
        needs(1, arguments);
        requireWritable(this);
        const item = read(this)[existing(this, index >>> 0)];
        splice(this, index >>> 0, 1);
        return show(itemType(), item, this);
      },
    }));
    defineInterface(type);
    Object.defineProperty(type.prototype, Symbol.iterator, { value: Array.prototype.values, writable: true, configurable: true });
  }

  for (const [type, itemType] of Object.values(KINDS)) addMembers(type, itemType);

  /** @type {(key: string | symbol) => boolean} */
  const isIndex = (key) => typeof key === "string" && String(Number(key) >>> 0) === key;
  /** @type {(list: any, key: string | symbol) => unknown} */
  const itemAt = (list, key) => (Number(key) < list.length ? list.getItem(key) : undefined);

  /** @type {ProxyHandler<any>} A list's items are also its properties. */
  const INDEXED = {
    get: (list, key, receiver) => (isIndex(key) ? itemAt(list, key) : Reflect.get(list, key, receiver)),
    set(list, key, value, receiver) {
      if (!isIndex(key)) return Reflect.set(list, key, value, receiver);
      list.replaceItem(value, key);
      return true;
    },
    has: (list, key) => (isIndex(key) ? Number(key) < list.length : key in list),
    ownKeys: (list) => [...Array.from({ length: list.length }, (_, index) => String(index)), ...Reflect.ownKeys(list)],
    getOwnPropertyDescriptor(list, key) {
      const value = isIndex(key) ? itemAt(list, key) : undefined;
      return value === undefined ? Reflect.getOwnPropertyDescriptor(list, key) : { value, writable: true, enumerable: true, configurable: true };
    },
  };

  /** @type {LibraryFiles["svg/lists.js"]["reflectList"]} */
  function reflectList(element, reflection) {
    const [kind, name] = reflection;
    const [type, itemType] = KINDS[kind];
    const { parseList, write } = itemType();
    const separator = name === "systemLanguage" ? "," : " ";
    /** @type {SvgSyntax<Item[]>} */
    const syntax = {
      parse: (text) => parseList(text)?.map((value) => createCell(value)) ?? null,
      write: (items) => items.map((item) => write(item.value, "")).join(separator),
    };
    const cell = reflect(element, reflection, syntax, (items, before, attribute) => {
      for (const item of before ?? []) item.attribute = null;
      for (const item of items) item.attribute = attribute;
    });
    return (readOnly) => (cell.objects[Number(readOnly)] ??= new Proxy(attach(Object.create(type.prototype), cell, readOnly), INDEXED));
  }

  return { SVGLengthList, SVGNumberList, SVGPointList, SVGStringList, SVGTransformList, reflectList };
});
