window.order.push("deferred");
window.importBeside = () => import("./lib/maths.js");
