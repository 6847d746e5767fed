// Strings that are appended to while others still refer to them, and patterns on ASCII and other text.
/* global TOPICS, words */
"use strict";

TOPICS.strings = {
  rules: {
    program: [`
const o = { text: @piece }, kept = [], keys = new Map();
let outer = @piece;
// It keeps both ends of a string, where an append that wrote into another's room would show.
const ends = (text) => text.length + text.slice(0, 8) + text.slice(-24);
function run(s) {
  let t = s;
@step*10
  log(ends(s), ends(t), ends(outer), ends(o.text));
  outer = outer.length > 2000 ? '' : outer;
  o.text = o.text.length > 2000 ? '' : o.text;
}
attempt(run, ''); attempt(run, @piece); attempt(run, @piece);
log(kept.map(ends).join(), [...keys.keys()].map(ends).join());`],
    piece: words(String.raw`'a' 'bc' '' 'é' '€' '\ud83d' '\ude00' 'x'.repeat(30) 'long'.repeat(70) 'π'.repeat(260)`),
    place: words("s s s t t outer o.text"),
    step: [
      "  @place += @piece;",
      "  @place += @piece;",
      "  @place += @value;",
      "  @place += @place;",
      "  @place = @place;",
      "  @place = @piece + @place;",
      "  t = s; s += @piece; t += @piece;",
      "  t = s + @piece; kept.push(s + @piece);",
      "  s += (s = @piece);",
      "  s += { toString() { return s += '!'; } };",
      "  for (let i = 0; i < 40; i++) { @@place += i; if (i % 16 === 0) kept.push(@@place); }",
      "  @place = @place.slice(@digit, -@digit);",
      "  @place = `${@place}${@piece}`;",
      "  @place = @place.concat(@piece, 1).trim();",
      "  kept.push(@place);",
      "  keys.set(@place, 1); log(keys.has(@place));",
      "  log(@place === @place, @place < @place, { [s]: 1 }[t]);",
      "  log(@place.indexOf(@piece), @place.lastIndexOf(@piece), @place.endsWith(@piece), s.codePointAt(s.length - 2));",
      "  log(ends(@place.toUpperCase()), @place.split(@piece).length);",
    ],
  },
};

TOPICS.patterns = {
  depthLimit: 9,
  rules: {
    program: ["@test*3"],
    test: [`{
  const pattern = /@sequence/@flags;
  for (const text of [@text, @text, @text]) {
    attempt(() => [@use, pattern.lastIndex]);
    attempt(() => [@use, pattern.lastIndex]);
  }
}`],
    flags: ["", "g", "g", "y", "gy", "gi", "u", "gu", "uy", "giu", "gm", "gs", "d"],
    sequence: ["@term", "@term@term", "@term@term", "@term@term@term", "@term|@term@term"],
    // No repetition holds another, so that backtracking stays cheap.
    term: [
      "@atom",
      "@atom@repeat",
      "@atom@repeat",
      "(@atom@repeat)",
      "(@atom|@atom@atom)@repeat",
      "(?:(@atom)|@atom)+",
      "(@atom)\\1",
      // With the flag `u`, Node 20 lets a negative assertion alone match inside a surrogate pair.
      ...words(String.raw`(?=@atom) @atom(?!@atom) (?<=@atom) (?<!@atom)@atom ^ $ \b`),
    ],
    atom: words(String.raw`a a b A , é É € . . \d \w \W \s \S [a-c] [^a] [^,\n] [à-ÿ] \xe9
      😀 \ud83d\ude00 [\ud820\ud840-\ud868]`),
    repeat: words("* + ? *? +? {2} {0,2}"),
    text: ["@ascii + @ascii + @ascii", "@ascii + @ascii", "@ascii + @other + @ascii", "@other + @ascii + @other"],
    ascii: words(String.raw`'a' 'ab' 'aab,' 'A1' 'b\x20a' ',' '\n' '' 'cab,12'`),
    other: words(String.raw`'é' 'Éa' 'ÿ\xa0' '€' 'a€é' '😀' '\u2028'`),
    use: [
      "pattern.exec(text)",
      "pattern.test(text)",
      "(pattern.lastIndex = @digit % 2 * text.length, pattern.exec(text))",
      "(pattern.lastIndex = text.indexOf('a'), pattern.exec(text))",
      "pattern.test(text) && [RegExp.$1, RegExp.lastMatch, RegExp.leftContext, RegExp.rightContext]",
      "text.match(pattern)",
      "Array.from(text.matchAll(pattern), (found) => found.index + found.join()).join()",
      "text.search(pattern)",
      "text.split(pattern)",
      "text.split(pattern, @digit)",
      "text.replace(pattern, '[$&|$1|$2|$$]')",
      "text.replace(pattern, \"<$`|$'>\")",
      "text.replace(pattern, (...found) => found.slice(0, -1).join('/'))",
      "text.replaceAll(pattern, '-')",
      "(pattern.exec = function (text) { log('exec'); return RegExp.prototype.exec.call(this, text); }, text.replace(pattern, '-'))",
    ],
  },
};
