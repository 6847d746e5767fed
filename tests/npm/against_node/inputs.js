// Seeded input for the packages: prose, tables, nested data and Markdown.
/* exported listOf, prose, records, nestedData, markdown */
"use strict";

const VOCABULARY = [
  "tile", "layer", "frame", "the", "of", "raster", "a", "heap", "paint", "canvas", "42", "3.5", "null", "yes",
  "naïve", "größe", "画面", "🙂", "a,b", '"quoted"', "<b>", "R&D", "it's", "key:", "#7",
];

const listOf = (length, make) => Array.from({ length }, (_, index) => make(index));

function sentence(random) {
  return listOf(1 + random.below(8), () => random.pick(VOCABULARY)).join(" ");
}

function prose(random, sentences) {
  return listOf(sentences, () => sentence(random)).join(".\n");
}

function records(random, count) {
  return listOf(count, (id) => ({
    id,
    name: random.pick(VOCABULARY),
    note: prose(random, 1 + random.below(2)),
    price: (random.below(20000) - 5000) / 100,
    sold: random.below(2) === 0,
    group: `g${random.below(6)}`,
  }));
}

function nestedData(random, depth) {
  if (depth === 0) return random.pick([null, true, random.below(1000) / 8, -random.below(1e9), prose(random, 2), sentence(random)]);
  const children = listOf(2 + random.below(3), () => nestedData(random, depth - 1));
  if (random.below(2) === 0) return children;
  return Object.fromEntries(children.map((child, index) => [random.pick(VOCABULARY) + index, child]));
}

function markdown(random, blocks) {
  const text = () => sentence(random);
  const inline = () => random.pick([text(), `*${text()}*`, `**${text()}**`, `\`${text()}\``, `[${text()}](/to/${random.below(9)})`, `~~${text()}~~`]);
  const kinds = [
    () => `${"#".repeat(1 + random.below(6))} ${inline()}`,
    () => listOf(5, inline).join(" "),
    () => `- ${inline()}\n  - [x] ${inline()}\n- ${inline()}`,
    () => `1. ${inline()}\n2. ${inline()}`,
    () => `> ${inline()}\n> > ${inline()}`,
    () => `\`\`\`js\n${prose(random, 3)}\n\`\`\``,
    () => `| a | b |\n|:--|--:|\n| ${inline()} | ${inline()} |`,
  ];
  return listOf(blocks, () => random.pick(kinds)()).join("\n\n");
}
