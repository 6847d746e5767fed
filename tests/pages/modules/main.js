import { twice, base } from "./lib/maths.js";
import data from "../data.json" with { type: "json" };

export const results = [twice(21), base, data.n];
export const here = import.meta.url;
export const offset = 1;
window.order.push("main");
