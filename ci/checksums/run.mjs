// Runs the wasm build, whose only import prints a piece of text.
import { readFileSync } from "node:fs";

const print = (start, length) => process.stdout.write(Buffer.from(new Uint8Array(instance.exports.memory.buffer, start, length)));
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { print } });
instance.exports.run();
