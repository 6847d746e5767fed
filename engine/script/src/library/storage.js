// https://html.spec.whatwg.org/#webstorage
// DEVIATION: every page starts with both empty, so that no run inherits another's state.
"use strict";

(() => {
  /** @type {WeakMap<object, Map<string, string>>} */
  const contents = new WeakMap();
  /** @param {object} storage */
  const itemsOf = (storage) => /** @type {Map<string, string>} */ (contents.get(storage));

  class Storage {
    get length() { return itemsOf(this).size; }
    /** @param {number} index */
    key(index) { return [...itemsOf(this).keys()][index] ?? null; }
    /** @param {unknown} key */
    getItem(key) { return itemsOf(this).get(String(key)) ?? null; }
    /**
     * @param {unknown} key
     * @param {unknown} value
     */
    setItem(key, value) { itemsOf(this).set(String(key), String(value)); }
    /** @param {unknown} key */
    removeItem(key) { itemsOf(this).delete(String(key)); }
    clear() { itemsOf(this).clear(); }
  }

  /** Its items are also its properties. */
  function create() {
    const items = new Map();
    const storage = new Proxy(new Storage(), {
      get: (target, key, receiver) => (key in target ? Reflect.get(target, key, receiver) : items.get(key)),
      set: (_, key, value) => Boolean(items.set(String(key), String(value))),
      has: (target, key) => key in target || items.has(key),
      deleteProperty: (_, key) => items.delete(key) || true,
      ownKeys: () => [...items.keys()],
      getOwnPropertyDescriptor: (_, key) =>
        (items.has(key) ? { value: items.get(key), writable: true, enumerable: true, configurable: true } : undefined),
    });
    contents.set(storage, items);
    return storage;
  }

  return { Storage, localStorage: create(), sessionStorage: create() };
});
