// As much of https://tc39.es/ecma402/ as charts need for their labels.
// DEVIATION: every locale is American English.
"use strict";

(/** @param {Host} host */ (host) => {
  /** @type {Record<string, string>} */
  const SYMBOLS = { USD: "$", EUR: "\u20ac", GBP: "\u00a3", JPY: "\u00a5", INR: "\u20b9" };
  const SHORT_NAMES = ["", "K", "M", "B", "T"];

  /** @param {string | string[]} [locales] */
  function resolveLocale(locales) {
    const [wanted = "en-US"] = [locales ?? []].flat();
    if (!/^en(-US)?$/i.test(wanted)) host.noteMissing(`Intl for the locale ${wanted}`);
    return "en-US";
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
    const { style = "decimal", notation = "standard", currency = "", useGrouping = true, signDisplay = "auto", minimumIntegerDigits = 1 } = options;
    if (style === "unit") host.noteMissing("Intl's units");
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
    if (given.dateStyle || given.timeStyle) host.noteMissing("Intl's dateStyle and timeStyle");
    const hasFields = ["weekday", "year", "month", "day", "hour", "minute", "second"].some((field) => field in given);
    /** @type {Intl.DateTimeFormatOptions} */
    const options = hasFields ? given : { year: "numeric", month: "numeric", day: "numeric", ...given };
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
        const [year, day] = [digits(date.getUTCFullYear(), options.year), digits(date.getUTCDate(), options.day)];
        const calendar = ["long", "short", "narrow"].includes(options.month ?? "")
          ? join([join([word(MONTHS[date.getUTCMonth()], options.month), day], " "), year], day ? ", " : " ")
          : join([digits(date.getUTCMonth() + 1, options.month), day, year], "/");
        const [hours, hasHalves] = [date.getUTCHours(), options.hour && options.hour12 !== false];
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

  const watcher = new Proxy({}, {
    get(target, key, receiver) {
      if (typeof key === "string" && /^[A-Z]/.test(key)) host.noteMissing(`Intl.${key}`);
      return Reflect.get(target, key, receiver);
    },
  });
  return { Intl: Object.setPrototypeOf({ NumberFormat, DateTimeFormat }, watcher) };
});
