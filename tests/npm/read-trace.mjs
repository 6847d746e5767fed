// Prints what DevTools' own parser finds in a trace.
import { analyzeTrace } from "@paulirish/trace_engine/analyze-trace.mjs";

const { Frames, NetworkRequests, Renderer, UserTimings } = (await analyzeTrace(process.argv[2])).parsedTrace.data;
const threads = [...Renderer.processes.values()].flatMap(({ threads }) => [...threads.values()]);
console.log(JSON.stringify({
  frames: Frames.frames.length,
  timings: [...UserTimings.performanceMeasures, ...UserTimings.consoleTimings].map(({ name }) => name),
  requests: NetworkRequests.byTime.map(({ args }) => args.data.url.split("/").pop()),
  sampled: [...new Set(threads.flatMap(({ profileCalls }) => profileCalls.map(({ callFrame }) => callFrame.functionName)))],
}));
