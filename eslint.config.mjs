import js from "@eslint/js";
import html from "eslint-plugin-html";
import globals from "globals";

const readonly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  { ignores: ["target/", "results/"] },
  js.configs.recommended,
  {
    files: ["**/*.js", "**/*.html"],
    plugins: { html },
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  { files: ["scenarios/*/*.html"], languageOptions: { globals: readonly("browserlab", "overlays") } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["tests/pages/modules/**/*.js"], languageOptions: { sourceType: "module", ecmaVersion: "latest" } },
  {
    files: ["tests/pages/*.html"],
    languageOptions: { globals: readonly("check", "thrown", "suite", "context2d", "pixel", "nextTask") },
  },
];
