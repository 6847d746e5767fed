import js from "@eslint/js";
import html from "eslint-plugin-html";
import globals from "globals";

const readonly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));
const off = (...rules) => Object.fromEntries(rules.map((rule) => [rule, "off"]));
const LIBRARIES = readonly("browserlab", "overlays", "vectors", "createModel", "nativeKernels");

export default [
  { ignores: ["target/", "results/", "tests/released/"] },
  js.configs.recommended,
  {
    files: ["**/*.js", "**/*.html"],
    plugins: { html },
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  { files: ["scenarios/*/*.html", "remote/web/*.html", "tests/{pages,chromium}/*.html"], languageOptions: { globals: LIBRARIES } },
  { files: ["tests/npm/apps/vue/*.js", "tests/npm/apps/{lit,pdf,pixi,sqlite,three}.html"], languageOptions: { sourceType: "module" } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["examples/photo-editor/*.js", "remote/web/client/*.js", "tests/pages/modules/**/*.js", "tests/pages/workers/module.js"], languageOptions: { sourceType: "module", ecmaVersion: "latest" } },
  {
    files: ["tests/pages/*.html"],
    languageOptions: { globals: readonly("check", "thrown", "suite", "context2d", "pixel", "nextTask") },
  },
  {
    files: ["tests/pages/webassembly.html"],
    languageOptions: { globals: readonly("I32", "I64", "F32", "F64", "V128", "FUNCREF", "EXTERNREF", "op", "assemble", "instantiate") },
  },
  {
    files: ["boa/engine/tests/cases/*.js"],
    languageOptions: { ecmaVersion: "latest", globals: readonly("check", "later", "thrown") },
    // These test the corners of the language that the rules keep other code away from.
    rules: off(
      "constructor-super", "no-case-declarations", "no-constant-binary-expression", "no-constant-condition",
      "no-dupe-keys", "no-fallthrough", "no-misleading-character-class", "no-redeclare", "no-setter-return",
      "no-this-before-super", "no-unsafe-finally", "no-unused-private-class-members", "no-unused-vars",
    ),
  },
];
