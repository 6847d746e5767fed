// Numbers that follow from a seed, and a hash, so that two engines can do the same work and compare it in a line.
/* exported Random, digest */
"use strict";

class Random {
  constructor(seed) {
    this.state = seed;
  }

  /** A whole number from 0 up to `limit`, which is left out. It is a counter with its bits well mixed. */
  below(limit) {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) % limit;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }
}

/** The length of `text` and its FNV-1a hash. */
function digest(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${text.length}:${(hash >>> 0).toString(16)}`;
}
