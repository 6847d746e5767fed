/** What `svg/host.rs` gives. Each parser returns null for text with an error. */
interface SvgHost {
  /** For `href`, these two fall back on `xlink:href`. */
  get(element: Element, name: string): string | null;
  set(element: Element, name: string, text: string): void;
  parseNumbers(text: string): number[] | null;
  /** Each is a number and its `unitType`. */
  parseLengths(text: string): [number, number][] | null;
  parsePoints(text: string): [number, number][];
  /** Each is a `type`, an angle, and the six numbers of its matrix. */
  parseTransforms(text: string): number[][] | null;
  /** Null if the unit is relative, and `element` is in no page. */
  pixelsPerUnit(unitType: number, axis: string, element: Element | null): number | null;
}

/** How one kind of value is read from an attribute and written to it. */
interface SvgSyntax<T> {
  parse(text: string): T | null;
  /** `before` is the attribute's text, of which the value may be only a part. */
  write(value: T, before: string): string;
}

/** A kind of value that script sees as an object. */
interface SvgType<T> extends SvgSyntax<T> {
  interface: Function;
}

/** A kind of value that lists are made of. */
interface SvgItemType<T> {
  /** Strings have none. */
  interface?: Function;
  parseList(text: string): T[] | null;
  write(value: T, before: string): string;
}

/** Where the value of an object is kept. Values are replaced, and never changed. */
interface SvgCell<T> {
  /** As it was when the attribute was last looked at. */
  value?: T;
  get(): T;
  set(value: T): void;
  /** The attribute that the value is, or is a part of. */
  attribute: SvgAttribute | null;
  /** The objects that show it: the one that may write, and the one that may not. */
  objects: any[];
}

interface SvgAttribute {
  element: Element;
  /** Which size of the viewport its percentages are of. */
  axis: string;
  /** Parses the attribute again if it has changed. */
  refresh(): void;
  /** Writes its value to the attribute. */
  store(): void;
}

/** An attribute, as `svg/animated.rs` describes it. */
type SvgReflection = [kind: string, name: string, initial: string, detail: string];

/** What `cells.js` returns. */
interface SvgCells {
  native: SvgHost;
  createCell<T>(value: T, attribute?: SvgAttribute | null): SvgCell<T>;
  reflect<T>(element: Element, reflection: SvgReflection, syntax: SvgSyntax<T>, onParse?: (parsed: T, before: T | undefined, attribute: SvgAttribute) => void): SvgCell<T>;
  objectFor(type: Function, cell: SvgCell<any>, isReadOnly?: boolean): any;
  attach(object: object, cell: SvgCell<any>, isReadOnly: boolean): any;
  cellOf(object: any): SvgCell<any>;
  isReadOnly(object: any): boolean;
  requireWritable(object: any): void;
  read(object: any): any;
  write(object: any, value: any): void;
  defineInterface(type: Function, constants?: Record<string, string>): void;
  defineFields(type: Function, names: Iterable<string>, convert: (value: any) => number): void;
  illegal(): never;
  needs(count: number, values: ArrayLike<unknown>): void;
  expect(type: Function, value: unknown): any;
  toFloat(value: any): number;
  format(number: number): string;
}

interface LibraryFiles {
  "svg/cells.js": SvgCells;
  "svg/amounts.js": Record<"Length" | "Number", SvgType<any> & SvgItemType<any>> & Record<"Angle", SvgType<any>>;
  "svg/geometry.js": Record<"Point" | "Transform", SvgItemType<any>> & Record<"Rect" | "PreserveAspectRatio", SvgType<any>> & {
    createSVGTransformFromMatrix(matrix: unknown): object;
    /** The one transform that does what all of these do. */
    combine(transforms: any[]): any;
  };
  "geometry.js": { DOMMatrix: typeof DOMMatrix };
  "svg/lists.js": { reflectList(element: Element, reflection: SvgReflection): (isReadOnly: boolean) => object };
}
