export { mutation, query } from "./wrappers.js";
