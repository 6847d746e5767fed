import { offset } from "../main.js";

export const base = await Promise.resolve(7);
export const twice = (value) => 2 * value;
export const shifted = (value) => value + offset;
window.order.push("maths");
