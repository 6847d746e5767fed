// Runs the files that it is given as a page runs its scripts: in order, in one global scope, and
// with no `module` or `require`.
import { readFileSync } from "node:fs";
import { runInThisContext } from "node:vm";

for (const filename of process.argv.slice(2)) runInThisContext(readFileSync(filename, "utf8"), { filename });
