// Prints the tip for each pair of ratings: node tip.mjs 2 1 8 9
import { readFile } from "node:fs/promises";
import "./wasm_exec.js"; // it comes with Go, and defines the class Go

const go = new Go();
const code = await readFile(new URL("tip.wasm", import.meta.url));
const { instance } = await WebAssembly.instantiate(code, go.importObject);
go.run(instance);

const ratings = process.argv.slice(2).map(Number);
for (let i = 0; i < ratings.length; i += 2) {
  console.log(instance.exports.tip(ratings[i], ratings[i + 1]));
}
