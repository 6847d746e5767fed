// Prints what memlab finds in a heap snapshot of leak.html.
import memlab from "@memlab/heap-analysis";

const heap = await memlab.getFullHeapFromFile(process.argv[2]);
const holding = (name, property) => {
  const found = [];
  heap.nodes.forEach((node) => {
    if (node.name === name && node.getReferenceNode(property)) found.push(node);
  });
  return found;
};

const leaks = holding("Leak", "text");
const path = [];
for (let node = leaks[0]; node.name !== "Window"; node = node.pathEdge.fromNode) {
  path.unshift(node.pathEdge.name_or_index);
}
const [cache] = holding("Store", "entries");
console.log(JSON.stringify({ leaks: leaks.length, path, retainedByStore: cache.retainedSize }));
