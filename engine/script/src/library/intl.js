// As much of https://tc39.es/ecma402/ as charts need for their labels.
// DEVIATION: there is only American English. Any other locale gets a warning.
"use strict";

(/** @param {Host} host */ (host) => {
  /** @type {Record<string, string>} */
  const SYMBOLS = { USD: "$", EUR: "\u20ac", GBP: "\u00a3", JPY: "\u00a5", INR: "\u20b9" };
  const SHORT_NAMES = ["", "K", "M", "B", "T"];

  /** @param {unknown} [locales] a language tag, or a list of them */
  function getCanonicalLocales(locales = []) {
    const tags = typeof locales === "string" ? [locales] : Array.from(/** @type {ArrayLike<unknown>} */ (locales));
    return [...new Set(tags.map((tag) => {
      if (typeof tag !== "string" && Object(tag) !== tag) throw new TypeError("a locale must be a string");
      const canonical = host.canonicalLocale(String(tag));
      if (canonical === null) throw new RangeError(`"${tag}" is not a valid language tag`);
      return canonical;
    }))];
  }

  /** @param {string} locale */
  const isSupported = (locale) => locale === "en" || locale === "en-US";
  /** @param {unknown} [locales] */
  const supportedLocalesOf = (locales) => getCanonicalLocales(locales).filter(isSupported);

  /** @param {string | string[]} [locales] */
  function resolveLocale(locales) {
    // Some pages write "default", which is well-formed and is no language.
    const [wanted = "en-US"] = locales === undefined ? [] : getCanonicalLocales(locales === "default" ? [] : locales);
    if (isSupported(wanted)) return wanted;
    host.noteMissing(`Intl for the locale ${wanted}`);
    host.warn(`Intl cannot format for the locale ${wanted}, and uses en-US`);
    return "en-US";
  }

  /**
   * @param {object} options
   * @param {string} known the names of those that have an effect
   */
  function noteOthers(options, known) {
    for (const [name, value] of Object.entries(options)) {
      if (value !== undefined && !known.split(" ").includes(name)) host.noteMissing(`Intl's option ${name}`);
    }
  }

  /**
   * Moves the decimal point in the text of `value`, which unlike multiplying adds no error.
   * @param {number} value
   * @param {number} places
   */
  function shift(value, places) {
    const [digits, exponent] = value.toExponential().split("e");
    return Number(`${digits}e${Number(exponent) + places}`);
  }

  /** @param {number} value */
  const magnitude = (value) => Number(value.toExponential().split("e")[1]);
  /** @type {(value: number, places: number) => number} */
  const round = (value, places) => (magnitude(value) + places > 16 ? value : shift(Math.round(shift(value, places)), -places));

  /**
   * The digits before and after the point, never with an exponent.
   * @param {number} value
   */
  function digitsOf(value) {
    const [digits, whole] = [value.toExponential().replace(/\.|e.*/g, ""), magnitude(value) + 1];
    return whole > 0 ? [digits.slice(0, whole).padEnd(whole, "0"), digits.slice(whole)] : ["0", "0".repeat(-whole) + digits];
  }

  /**
   * @param {string | string[]} [locales]
   * @param {Intl.NumberFormatOptions} [options]
   */
  function NumberFormat(locales, options = {}) {
    const locale = resolveLocale(locales);
    const { style = "decimal", notation = "standard", useGrouping = true, signDisplay = "auto", minimumIntegerDigits = 1 } = options;
    const currency = options.currency?.toUpperCase() ?? "";
    if (style === "currency" && !SYMBOLS[currency]) host.noteMissing(`Intl for the currency ${currency}`);
    noteOthers(options, "style notation currency useGrouping signDisplay minimumIntegerDigits minimumFractionDigits maximumFractionDigits minimumSignificantDigits maximumSignificantDigits");
    const usual = style === "currency" && currency !== "JPY" ? 2 : 0;
    const least = options.minimumFractionDigits ?? Math.min(notation === "compact" ? 0 : usual, options.maximumFractionDigits ?? usual);
    const most = options.maximumFractionDigits ?? Math.max(least, style === "decimal" ? 3 : usual);
    if (!(least >= 0 && least <= most && most <= 100)) throw new RangeError("the number of fraction digits is out of range");
    const { minimumSignificantDigits, maximumSignificantDigits = minimumSignificantDigits && 21 } = options;
    const isShort = notation === "compact" && (options.minimumFractionDigits ?? options.maximumFractionDigits) === undefined;

    /** @param {number} value */
    function rounded(value) {
      if (maximumSignificantDigits) return round(value, maximumSignificantDigits - 1 - magnitude(value));
      return round(value, isShort ? Math.max(0, 1 - magnitude(value)) : most);
    }

    /** @param {number} value */
    function exponentOf(value) {
      const thousands = 3 * Math.floor(magnitude(value) / 3);
      return { standard: 0, scientific: magnitude(value), engineering: thousands, compact: Math.min(Math.max(thousands, 0), 12) }[notation];
    }

    /** @param {number} value which is finite and not negative */
    function write(value) {
      // Rounding may carry into the next power of ten.
      const exponent = exponentOf(shift(rounded(shift(value, -exponentOf(value))), exponentOf(value)));
      const mantissa = rounded(shift(value, -exponent));
      const [whole, fraction] = digitsOf(mantissa);
      const places = maximumSignificantDigits ? (minimumSignificantDigits ?? 1) - 1 - magnitude(mantissa) : least;
      const padded = whole.padStart(minimumIntegerDigits, "0");
      const grouped = useGrouping && (notation !== "compact" || padded.length > 4) ? padded.replace(/\B(?=(\d{3})+$)/g, ",") : padded;
      const suffix = notation === "standard" ? "" : notation === "compact" ? SHORT_NAMES[exponent / 3] : `E${exponent}`;
      return [grouped, fraction.padEnd(places, "0")].filter(Boolean).join(".") + suffix;
    }

    return Object.assign(Object.create(NumberFormat.prototype), {
      /** @param {number} number */
      format(number) {
        const value = Number(number);
        const wantsPlus = signDisplay === "always" || (signDisplay === "exceptZero" && value > 0);
        const sign = signDisplay === "never" ? "" : value < 0 || Object.is(value, -0) ? "-" : wantsPlus ? "+" : "";
        const digits = Number.isFinite(value) ? write(shift(Math.abs(value), style === "percent" ? 2 : 0)) : Number.isNaN(value) ? "NaN" : "\u221e";
        return sign + (style === "currency" ? SYMBOLS[currency] ?? `${currency}\u00a0` : "") + digits + (style === "percent" ? "%" : "");
      },
      resolvedOptions: () => ({ ...options, locale, style, notation, minimumFractionDigits: least, maximumFractionDigits: most }),
    });
  }

  const MONTHS = "January February March April May June July August September October November December".split(" ");
  const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

  /**
   * Dates are in the page's own time zone, or in UTC.
   * @param {string | string[]} [locales]
   * @param {Intl.DateTimeFormatOptions} [given]
   */
  function DateTimeFormat(locales, given = {}) {
    const locale = resolveLocale(locales);
    const isUtc = /^(Etc\/)?UTC$/i.test(given.timeZone ?? "");
    if (given.timeZone && !isUtc) host.noteMissing("Intl's time zones");
    noteOthers(given, "weekday year month day hour minute second hour12 hourCycle timeZone");
    const hasFields = ["weekday", "year", "month", "day", "hour", "minute", "second"].some((field) => Reflect.get(given, field));
    /** @type {Intl.DateTimeFormatOptions} */
    const options = hasFields ? given : { ...given, year: "numeric", month: "numeric", day: "numeric" };
    /** @type {(value: number, style: string | undefined) => string} */
    const digits = (value, style) => (style === "2-digit" ? String(value % 100).padStart(2, "0") : style ? String(value) : "");
    /** @type {(name: string, style: string | undefined) => string} */
    const word = (name, style) => (style ? name.slice(0, { narrow: 1, short: 3 }[style]) : "");
    /** @type {(parts: string[], separator: string) => string} */
    const join = (parts, separator) => parts.filter(Boolean).join(separator);

    return Object.assign(Object.create(DateTimeFormat.prototype), {
      /** @param {Date | number} [when] */
      format(when = Date.now()) {
        const date = new Date(Number(when) - (isUtc ? 0 : new Date(when).getTimezoneOffset() * 60000));
        if (Number.isNaN(date.getTime())) throw new RangeError("the date is not valid");
        const [year, day] = [digits(date.getUTCFullYear(), options.year), digits(date.getUTCDate(), options.day)];
        const calendar = ["long", "short", "narrow"].includes(options.month ?? "")
          ? join([join([word(MONTHS[date.getUTCMonth()], options.month), day], " "), year], day ? ", " : " ")
          : join([digits(date.getUTCMonth() + 1, options.month), day, year], "/");
        const [hours, hasHalves] = [date.getUTCHours(), options.hour && (options.hour12 ?? !options.hourCycle?.startsWith("h2"))];
        const clock = join([
          hasHalves ? digits(hours % 12 || 12, options.hour) : digits(hours, options.hour && "2-digit"),
          digits(date.getUTCMinutes(), options.minute && "2-digit"),
          digits(date.getUTCSeconds(), options.second && "2-digit"),
        ], ":");
        return join([word(DAYS[date.getUTCDay()], options.weekday), calendar, join([clock, !hasHalves ? "" : hours < 12 ? "AM" : "PM"], " ")], ", ");
      },
      resolvedOptions: () => ({ timeZone: "UTC", ...options, locale }),
    });
  }

  /**
   * Letters come in the order of the alphabet, and only then count by accent and by case.
   * @param {string | string[]} [locales]
   * @param {Intl.CollatorOptions} [options]
   */
  function Collator(locales, options = {}) {
    resolveLocale(locales);
    noteOthers(options, "numeric sensitivity usage");
    const levels = { base: 1, accent: 2, case: 3, variant: 3 }[options.sensitivity ?? "variant"];
    /** @param {unknown} value */
    function keysOf(value) {
      const text = (options.numeric ? String(value).replace(/\d+/g, (digits) => digits.padStart(30, "0")) : String(value)).normalize("NFD");
      const plain = text.replace(/[\u0300-\u036f]/g, "");
      const cases = [...plain].map((letter) => Number(letter !== letter.toLowerCase())).join("");
      return [plain.toLowerCase(), options.sensitivity === "case" ? "" : text.toLowerCase(), cases].slice(0, levels).join("\0");
    }
    return Object.assign(Object.create(Collator.prototype), {
      /** @type {(a: unknown, b: unknown) => number} */
      compare(a, b) {
        const [first, second] = [a, b].map(keysOf);
        return Number(first > second) - Number(first < second);
      },
    });
  }

  const Intl = { Collator, DateTimeFormat, NumberFormat, getCanonicalLocales };
  host.watch("Intl", Intl);
  for (const kind of [Collator, DateTimeFormat, NumberFormat]) {
    Object.assign(kind, { supportedLocalesOf });
    host.watch(`Intl.${kind.name}`, kind.prototype);
  }

  const DATE = { year: "numeric", month: "numeric", day: "numeric" };
  const TIME = { hour: "numeric", minute: "numeric", second: "numeric" };
  /**
   * A method of `Date`, which shows `fields` unless its options ask for any of them.
   * @param {Record<string, string>} fields
   * @returns {(date: Date, locales?: string, options?: Record<string, any>) => string}
   */
  const showing = (fields) => (date, locales, options = {}) => {
    const hasOwn = Object.keys(fields).some((field) => options[field]) || (options.weekday && fields.day);
    return Number.isNaN(date.getTime()) ? "Invalid Date" : DateTimeFormat(locales, { ...options, ...(hasOwn ? {} : fields) }).format(date);
  };

  return {
    Intl,
    /** @type {(value: number, locales?: string, options?: object) => string} */
    ofNumber: (value, locales, options) => NumberFormat(locales, options).format(value),
    ofDateAndTime: showing({ ...DATE, ...TIME }),
    ofDate: showing(DATE),
    ofTime: showing(TIME),
    /** @type {(a: string, b: string, locales?: string, options?: object) => number} */
    compare: (a, b, locales, options) => Collator(locales, options).compare(a, b),
  };
});
