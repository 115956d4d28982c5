/** The package's version, which the build fills in. */
declare const VERSION: string;

/** Whether this is the build for workerd, where I/O and timers belong to one request. */
declare const IS_WORKERD: boolean;

declare module "*.wasm" {
  /** Instantiates the module. `build.js` writes this function, and `Loaded` is its result. */
  export default function load(): unknown;
}

declare module "cloudflare:workers" {
  export function waitUntil(work: Promise<unknown>): void;
}
