// Logs a line for each kind of work: its name, its median time in ms, and what it computed.
"use strict";

const RUNS = 7;

/** Each of these prepares its data, and returns the function to time. */
const WORK = {
  "grayscale, 800,000 pixels"() {
    const pixels = Uint8ClampedArray.from({ length: 3200000 }, (_, index) => index % 251);
    return () => {
      for (let at = 0; at < pixels.length; at += 4) {
        const gray = 0.299 * pixels[at] + 0.587 * pixels[at + 1] + 0.114 * pixels[at + 2];
        pixels[at] = pixels[at + 1] = pixels[at + 2] = gray;
      }
      return pixels[1234];
    };
  },

  "fields of 2,000 objects"() {
    const particles = Array.from({ length: 2000 }, (_, index) => ({ x: index, y: 0.5, vx: 1.5, vy: -0.25 }));
    return () => {
      for (let frame = 0; frame < 200; frame++) {
        for (let index = 0; index < particles.length; index++) {
          const particle = particles[index];
          particle.x += particle.vx;
          particle.y += particle.vy;
          if (particle.x > 2000 || particle.x < 0) particle.vx = -particle.vx;
        }
      }
      return particles[77].x;
    };
  },

  "recursive calls"() {
    function fibonacci(n) {
      return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }
    return () => fibonacci(28);
  },

  "every kind of typed array"() {
    const kinds = [Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array];
    const arrays = kinds.map((Kind) => new Kind(100000));
    return () => arrays.reduce((sum, array) => {
      for (let index = 1; index < array.length; index++) array[index] = (array[index - 1] + index) % 100;
      return sum + array[999];
    }, 0);
  },

  "methods and new objects"() {
    class Vector {
      constructor(x, y) {
        this.x = x;
        this.y = y;
      }
      plus(other) {
        return new Vector(this.x + other.x, this.y + other.y);
      }
    }
    return () => {
      let sum = new Vector(0, 0);
      for (let step = 0; step < 200000; step++) sum = sum.plus({ x: 1, y: step });
      return sum.y;
    };
  },

  "built-in functions"() {
    const text = "The quick brown fox. ".repeat(10000);
    return () => {
      const codes = [];
      for (let index = 0; index < text.length; index++) codes.push(Math.floor(text.charCodeAt(index) / 3));
      return codes.length;
    };
  },

  "for-of and callbacks"() {
    const numbers = Array.from({ length: 200000 }, (_, index) => index);
    return () => {
      let sum = 0;
      for (const number of numbers.map((one) => one * 2).filter((one) => one % 3)) sum += number;
      return sum;
    };
  },
};

for (const [name, prepare] of Object.entries(WORK)) {
  const work = prepare(), times = [];
  let result;
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    result = work();
    times.push(performance.now() - start);
  }
  console.log([name, times.sort((a, b) => a - b)[RUNS >> 1], result].join("|"));
}
