// https://html.spec.whatwg.org/#webstorage
// DEVIATION: every page starts with both empty, so that no run inherits another's state.
"use strict";

(() => {
  /** The items of one storage. A loop over `key(index)` lists their keys only once. */
  class Items {
    /** @type {Map<string, string>} */
    map = new Map();
    /** @type {string[] | null} */
    #keys = null;

    get keys() { return (this.#keys ??= [...this.map.keys()]); }
    /**
     * @param {string} key
     * @param {string} value
     */
    set(key, value) {
      if (!this.map.has(key)) this.#keys?.push(key);
      this.map.set(key, value);
    }
    /** @param {string} key */
    delete(key) {
      if (this.map.delete(key)) this.#keys = null;
    }
    /** @param {number} index */
    key(index) {
      // Emptying a storage asks for the first key after each removal.
      return (index === 0 ? this.map.keys().next().value : this.keys[index]) ?? null;
    }
    clear() {
      this.map.clear();
      this.#keys = null;
    }
  }

  /** @type {WeakMap<object, Items>} */
  const contents = new WeakMap();
  /** @param {object} storage */
  const itemsOf = (storage) => /** @type {Items} */ (contents.get(storage));

  class Storage {
    get length() { return itemsOf(this).map.size; }
    /** @param {number} index */
    key(index) { return itemsOf(this).key(index >>> 0); }
    /** @param {unknown} key */
    getItem(key) { return itemsOf(this).map.get(String(key)) ?? null; }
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
    const items = new Items();
    /** @param {string | symbol} key */
    const valueOf = (key) => (typeof key === "string" ? items.map.get(key) : undefined);
    const storage = new Proxy(new Storage(), {
      get: (target, key, receiver) => (key in target ? Reflect.get(target, key, receiver) : valueOf(key)),
      set(_, key, value) {
        items.set(String(key), String(value));
        return true;
      },
      has: (target, key) => key in target || valueOf(key) !== undefined,
      deleteProperty(_, key) {
        items.delete(String(key));
        return true;
      },
      ownKeys: () => items.keys,
      getOwnPropertyDescriptor(_, key) {
        const value = valueOf(key);
        return value === undefined ? undefined : { value, writable: true, enumerable: true, configurable: true };
      },
    });
    contents.set(storage, items);
    return storage;
  }

  return { Storage, localStorage: create(), sessionStorage: create() };
});
