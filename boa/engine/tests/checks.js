/* exported check, later, thrown, report */
const outcomes = { passed: 0, pending: 0, failures: [] };

function show(value) {
  if (Array.isArray(value)) return `[${Array.from(value, show)}]`;
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  return Object.is(value, -0) ? "-0" : String(value);
}

function compare(name, actual, expected) {
  if (show(actual) === show(expected)) outcomes.passed++;
  else outcomes.failures.push(`${name}: ${show(actual)} instead of ${show(expected)}`);
}

/** Runs `work` three times, so that its inline caches are filled and then used. */
function check(name, work, expected) {
  for (let run = 0; run < 3; run++) {
    try {
      compare(name, work(), expected);
    } catch (error) {
      outcomes.failures.push(`${name}: ${error}`);
    }
  }
}

function later(name, promise, expected) {
  outcomes.pending++;
  promise.catch(String).then((actual) => {
    outcomes.pending--;
    compare(name, actual, expected);
  });
}

/** The name of the error that `work` throws, or another of its properties. */
function thrown(work, property = "name") {
  try {
    work();
  } catch (error) {
    return error[property];
  }
  return "nothing";
}

function report() {
  const { passed, pending, failures } = outcomes;
  if (passed > 0 && pending === 0 && failures.length === 0) return "all checks hold";
  return [`${passed} passed, ${pending} never ended`, ...new Set(failures)].join("; ");
}
