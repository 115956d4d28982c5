import * as glue from "../generated/full.js";
import module from "../generated/full_bg.wasm";

let exports: glue.InitOutput | undefined;

/** @internal The wasm module's memory and raw functions. It is compiled on first use. */
export function instance(): glue.InitOutput {
  exports ??= glue.initSync({ module });
  return exports;
}

/** @internal The wasm module's classes and functions. */
export function wasm(): typeof glue {
  instance();
  return glue;
}
