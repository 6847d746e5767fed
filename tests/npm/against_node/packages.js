// Real work for each of the minified packages. Each function takes a `Random` and returns its results.
/* global Decimal, Handlebars, Immutable, JSON5, LZString, Mustache, Papa, _, dayjs, fflate, jsyaml, marked, meriyah, moment, pako */
/* global Random, digest, listOf, markdown, nestedData, prose, records */
/* exported printWork */
"use strict";

/** A time from 1970 to 2100, in milliseconds. */
const someTime = (random) => random.below(2 ** 32) * 950;

/** Bytes that compress in part: prose, then noise. */
function someBytes(random) {
  const text = unescape(encodeURIComponent(prose(random, 300)));
  return Uint8Array.from([...Array.from(text, (char) => char.charCodeAt(0)), ...listOf(1000, () => random.below(256))]);
}

const WORK = {
  meriyah(random) {
    const value = JSON.stringify(nestedData(random, 3));
    const source = `class Store extends Base { static #data = ${value}; async *[Symbol.asyncIterator]({ a = 1, ...rest }) {
      outer: for await (const [x, , y] of a?.b ?? rest) { if (/[/]\\d+/gu.test(\`\${x}é\`)) continue outer; yield* x ** -y >>> 0x1f; } } }`;
    const refuse = () => {
      try {
        return meriyah.parseScript(source.slice(0, 1 + random.below(source.length - 1)));
      } catch (error) {
        // The package words its syntax errors. The engine words any other.
        return error instanceof SyntaxError ? error.message : error.name;
      }
    };
    return [meriyah.parseScript(source, { ranges: true, loc: true }), listOf(5, refuse)];
  },

  marked: (random) => [marked.parse(markdown(random, 40)), marked.lexer(markdown(random, 10))],

  "js-yaml"(random) {
    const text = jsyaml.dump(nestedData(random, 4), { lineWidth: 30 + random.below(50) });
    return [text, jsyaml.load(text)];
  },

  json5(random) {
    const text = JSON5.stringify(nestedData(random, 4), null, random.below(4));
    return [text, JSON5.parse(`/* first */ ${text} // last`)];
  },

  papaparse(random) {
    const text = Papa.unparse(records(random, 150), { delimiter: random.pick([",", ";", "\t"]) });
    return [text, Papa.parse(text, { header: true, dynamicTyping: true })];
  },

  pako(random) {
    const bytes = someBytes(random);
    const packed = pako.gzip(bytes, { level: 1 + random.below(9) });
    return [packed.join(), pako.ungzip(packed).join()];
  },

  fflate(random) {
    const packed = fflate.zlibSync(someBytes(random), { level: 1 + random.below(9) });
    return [packed.join(), fflate.unzlibSync(packed).join()];
  },

  "lz-string"(random) {
    const text = prose(random, 150);
    const [wide, narrow] = [LZString.compressToUTF16(text), LZString.compressToBase64(text)];
    return [wide, narrow, LZString.decompressFromUTF16(wide), LZString.decompressFromBase64(narrow)];
  },

  handlebars(random) {
    Handlebars.registerHelper("money", (price) => price.toFixed(2));
    Handlebars.registerPartial("row", "{{@index}} {{name}} {{#if sold}}{{money price}}{{else}}{{{note}}}{{/if}}\n");
    const template = `${prose(random, 5)} {{#each rows as |row|}}{{> row}}{{#with row}}{{../../title}}{{group}}{{/with}}{{/each}}`;
    return Handlebars.compile(template)({ title: "Stock", rows: records(random, 60) });
  },

  mustache(random) {
    const template = `${prose(random, 5)} {{#rows}}\n  {{>row}}\n{{/rows}}{{=<% %>=}}<% rows.length %>`;
    const row = "{{name}} {{#sold}}{{price}}{{/sold}}{{^sold}}{{&note}}{{/sold}}\n";
    return Mustache.render(template, { rows: records(random, 100) }, { row });
  },

  dayjs: (random) => listOf(60, () => {
    const day = dayjs(someTime(random)).add(random.below(500), random.pick(["day", "week", "month", "hour"]));
    return [day.format("dddd D MMMM YYYY h:mm:ss.SSS A"), day.endOf("month").toISOString(), day.diff(dayjs("2014-06-01"), "month", true)];
  }),

  moment: (random) => listOf(30, () => {
    const format = "ddd, Do MMM YYYY HH:mm Z";
    const day = moment.utc(someTime(random)).utcOffset(60 * random.below(12)).subtract(random.below(40), "months");
    const text = day.format(format);
    return [text, moment.utc(text, format, true).valueOf(), day.isoWeek(), day.from(someTime(random)), moment.duration(random.below(1e9)).toISOString()];
  }),

  "decimal.js-light"(random) {
    Decimal.set({ precision: 40 });
    return listOf(6, () => {
      const [a, b] = listOf(2, () => new Decimal(`${1 + random.below(1e9)}.${random.below(1e9)}`));
      return [a.times(b), a.div(b), a.mod(b), a.sqrt(), a.pow(7), a.ln()].join();
    });
  },

  immutable(random) {
    let [map, list] = [Immutable.OrderedMap(), Immutable.List()];
    for (const row of records(random, 200)) {
      map = map.set(row.name + random.below(9), row.price).delete(row.name + random.below(9));
      list = row.sold ? list.push(row.price) : list.unshift(row.id);
    }
    const nested = Immutable.fromJS(nestedData(random, 3));
    return [map, list.sort().slice(10, -10), list.groupBy((value) => value % 3 | 0), nested, nested.hashCode()];
  },

  lodash(random) {
    const [rows, data] = [records(random, 150), nestedData(random, 3)];
    return [
      _(rows).orderBy(["group", "price"], ["asc", "desc"]).groupBy("group").mapValues((group) => _.sumBy(group, "price")).value(),
      _.uniq(rows.map((row) => _.camelCase(row.note))),
      _.merge(_.cloneDeep(data), nestedData(random, 3)),
      _.template("<% rows.forEach((row) => { %><%- row.name %><% }) %>")({ rows }),
    ];
  },
};

/** Prints a line for each seed from `first` up to `end`, which is left out. */
function printWork(name, first, end) {
  for (let seed = first; seed < end; seed++) {
    const results = JSON.stringify(WORK[name](new Random(seed)));
    console.log(`${seed} ${name} ${digest(results)}`);
  }
}
