/** The package's version, which the build fills in. */
declare const VERSION: string;

declare module "*.wasm" {
  const module: BufferSource | WebAssembly.Module;
  export default module;
}
