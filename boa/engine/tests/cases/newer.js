// Node 20 has none of these, so the expected values are Chromium's.
async function* letters() { yield "a"; yield Promise.resolve("b"); }

later("fromAsync", Array.fromAsync(letters(), (letter) => letter + "!"), ["a!", "b!"]);
check("isError", () => [new TypeError(), Object.create(Error.prototype)].map(Error.isError), [true, false]);
check("transfer", () => {
  const bytes = Uint8Array.of(1, 2), moved = bytes.buffer.transferToFixedLength(3);
  return [bytes.buffer.detached, bytes[0], bytes.length, [...new Uint8Array(moved)]];
}, [true, undefined, 0, [1, 2, 0]]);
check("transfer to a length that no memory holds", () => thrown(() => new ArrayBuffer(8).transfer(2 ** 50)), "RangeError");
check("using declares a constant", () => {
  using nothing = null;
  return [(() => nothing)(), thrown(() => eval("nothing = 1"))];
}, [null, "TypeError"]);
