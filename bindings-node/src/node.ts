// The entry `tickmint` in Node. Generators run in the addon; text is parsed in wasm, which is quicker.
import { nativeUuids, openNative } from "./addon-engine.js";
import { useEngine } from "./driver.js";
import { useUuids } from "./uuid.js";

useEngine(openNative);
useUuids(nativeUuids);

export * from "./wasm.js";
