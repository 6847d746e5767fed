// Runs the generated programs, and prints what they log.
/* global TOPICS, digest, writeProgram */
/* exported printDigests, printProgram, printLog */
"use strict";

/** A value as text that is the same in every correct engine. It calls no getter. */
function show(value, levels = 3) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (value === globalThis) return "globalThis";
  // Each engine words its messages in its own way.
  if (value instanceof Error) return value.name;
  if (levels === 0) return "object";
  const properties = Reflect.ownKeys(value).map((key) => {
    const found = Reflect.getOwnPropertyDescriptor(value, key);
    const lacks = ["writable", "enumerable", "configurable"].filter((flag) => found[flag] === false);
    const flags = lacks.map((flag) => `-${flag[0]}`).join("");
    return `${String(key)}${flags}: ${"value" in found ? show(found.value, levels - 1) : "accessor"}`;
  });
  return `{${properties.join(", ")}}`;
}

/** The lines that a program logs. It gets two functions, `log` and `attempt`. */
function runProgram(text) {
  const lines = [];

  /** Logs its arguments, and returns the first, so that it can stand inside an expression. */
  function log(...values) {
    lines.push(values.map((value) => show(value)).join(" "));
    return values[0];
  }

  /** Logs what a call returns or throws. */
  function attempt(action, ...values) {
    try {
      log(action(...values));
    } catch (error) {
      log("threw", error);
    }
  }

  try {
    new Function("log", "attempt", text)(log, attempt);
  } catch (error) {
    lines.push(`uncaught ${show(error)}`);
  }
  return lines;
}

function topicOf(seed) {
  const names = Object.keys(TOPICS);
  return names[seed % names.length];
}

const programOf = (seed) => writeProgram(TOPICS[topicOf(seed)], seed);

/** Prints a line for each seed from `first` up to `end`, which is left out. */
function printDigests(first, end) {
  for (let seed = first; seed < end; seed++) {
    const text = programOf(seed);
    const lines = runProgram(text);
    const ending = lines.at(-1)?.startsWith("uncaught") ? lines.at(-1) : "finished";
    console.log(`${seed} ${topicOf(seed)} ${digest(text)} ${digest(lines.join("\n"))} ${ending}`);
  }
}

function printProgram(seed) {
  console.log(programOf(seed));
}

function printLog(seed) {
  for (const line of runProgram(programOf(seed))) console.log(line);
}
