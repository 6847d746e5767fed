class Base {
  name() { return "base"; }
}
class Derived extends Base {
  size = 3;
  field = () => () => () => this.size;
  constructor() {
    (() => () => super())()();
    this.target = (() => () => () => new.target.name)()()();
  }
  own() { return (() => () => () => this.size)()()(); }
  inParameter(read = () => () => this.size) { return read()(); }
  inherited() { return (() => () => () => super.name())()()(); }
  passed() { return (() => () => () => arguments[0])()()(); }
  evaluated() { return (() => () => eval("this.size"))()(); }
  keyed() { return Object.keys((() => () => ({ [this.size]: 0 }))()()); }
  async awaited() { return (async () => async () => this.size)().then((inner) => inner()); }
}

check("through any depth", () => {
  const item = new Derived();
  return [item.own(), item.field()()(), item.inParameter(), item.inherited(), item.passed(7), item.target, item.evaluated(), item.keyed()];
}, [3, 3, 3, "base", 7, "Derived", 3, ["3"]]);
check("in a plain function", () => (function () { return [1].map(() => [2].map(() => this.x)); }).call({ x: 4 }), [[4]]);
check("eval in a method or a field sees outer variables", () => {
  const a = 1, b = 2, c = 3;
  return [{ read() { return eval("a"); } }.read(), new (class { read() { return eval("b"); } })().read(), new (class { x = eval("c"); })().x];
}, [1, 2, 3]);
later("in async arrows", new Derived().awaited(), 3);
check("arguments in eval", () => (function () { return [eval("arguments[0]"), (() => eval("arguments.length"))()]; })(6), [6, 1]);
