import * as glue from "../generated/full.js";
import module from "../generated/full_bg.wasm";

let compiled: glue.InitOutput | undefined;

/** @internal The wasm module's memory and raw functions. It is compiled on first use. */
export function instance(): glue.InitOutput {
  compiled ??= glue.initSync({ module });
  return compiled;
}

/** @internal The wasm module's classes and functions. */
export function wasm(): typeof glue {
  instance();
  return glue;
}
