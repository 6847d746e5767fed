check("a field writes to its class", () => {
  class Task { static #made = 0; static all = 0; id = Task.#made++; #twin = ++Task.all; }
  return [new Task().id, new Task().id, Task.all];
}, [0, 1, 2]);
check("source text", () => {
  class Empty {}
  return [Empty, class extends Empty { constructor() { super(); } /* ✓ */ size() {} }, class Named { static x = 1 }].map(String);
}, ["class Empty {}", "class extends Empty { constructor() { super(); } /* ✓ */ size() {} }", "class Named { static x = 1 }"]);
check("the names of methods", () => {
  class Box { open() {} get size() { return 0; } #hidden() {} static hidden(box) { return box.#hidden; } }
  return [Box.prototype.open.name, Object.getOwnPropertyDescriptor(Box.prototype, "size").get.name, Box.hidden(new Box()).name];
}, ["open", "get size", "#hidden"]);
check("what a constructor needs of its scope", () => [
  new (class { constructor(a) { this.x = a; } })(1).x,
  new (class { constructor() { this.x = (() => this)() === this; } })().x,
  new (class { constructor() { this.x = typeof super.toString; } })().x,
  new (class Named { constructor() { this.x = new.target === Named; } })().x,
  new (class { constructor(a) { { const b = 2; this.x = () => a + b; } } })(1).x(),
], [1, true, "function", true, 3]);
check("the text of what new Function makes", () => {
  const make = new Function("a", "b = () => '🙂'", "/* 🙂\r\n */ return [b, class Z { }]");
  return [new Function("a", "b", "return a"), new Function(), ...make()].map(String);
}, ["function anonymous(a,b\n) {\nreturn a\n}", "function anonymous(\n) {\n\n}", "() => '🙂'", "class Z { }"]);
