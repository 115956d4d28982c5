// The entry `tickmint` in Node. Generators run in the addon; text is parsed in wasm, which is quicker.
import { openNative } from "./addon-engine.js";
import { useEngine } from "./driver.js";

useEngine(openNative);

export * from "./wasm.js";
