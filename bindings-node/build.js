// Bundles each entry for `import`, `require` and workerd, with its types beside it.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { deflateRawSync } from "node:zlib";
import { build } from "esbuild";
import { compress } from "lzma1";

const { version } = JSON.parse(readFileSync("../package.json", "utf8"));

// Each of these ways to hold a module gives the imports and the expression that yield it.

/** workerd may not compile bytes, and imports the file instead. */
function forWorkerd(/** @type {string} */ path) {
  cpSync(path, `dist/workerd/${basename(path)}`);
  return [`import compiled from "./${basename(path)}";`, "compiled"];
}

/** Node has a native inflater, which starts soonest. */
function forNode(/** @type {string} */ path) {
  const text = deflateRawSync(readFileSync(path), { level: 9 }).toString("base64");
  return [
    'import { inflateRawSync } from "node:zlib";',
    `new WebAssembly.Module(inflateRawSync(Buffer.from("${text}", "base64")))`,
  ];
}

const packed = new Map();

/** A page gets the smallest download. */
function forPage(/** @type {string} */ path) {
  const bytes = readFileSync(path);
  if (!packed.has(path)) packed.set(path, Buffer.from(compress(bytes, 7)).toString("base64"));
  return [
    'import { unpack } from "../src/lzma.js";',
    `new WebAssembly.Module(unpack("${packed.get(path)}", ${bytes.length}))`,
  ];
}

/**
 * Turns a module and wasm-bindgen's glue for it into one function, which instantiates it. Nothing
 * of it runs before that is called, and so a bundler can drop all of it.
 * @param {(path: string) => string[]} hold
 * @param {string} entry
 * @returns {import("esbuild").Plugin}
 */
const loaders = (hold, entry) => ({
  name: "wasm as a function",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/\w+\.wasm$/ }, () => ({ external: true }));
    bundler.onLoad({ filter: /\.wasm$/ }, ({ path: asked }) => {
      const path = entry === "validate" ? asked.replace(/\w+_bg/, "checks_bg") : asked;
      const glue = readFileSync(path.replace("_bg.wasm", ".js"), "utf8");
      const names = [...glue.matchAll(/^export (?:class|function) (\w+)/gm)].map(
        ([, name]) => name,
      );
      const [imports, module] = hold(path);
      const body = glue
        .slice(0, glue.indexOf("async function __wbg_load"))
        .replace(/^import .*|^export /gm, "");
      const contents = `${glue.match(/^import .*/m)?.[0] ?? ""} ${imports}
        export default function load() {
          ${body}
          const module = ${module};
          const instance = new WebAssembly.Instance(module, __wbg_get_imports());
          return { ${names}, raw: __wbg_finalize_init(instance, module) };
        }`;
      return { contents, resolveDir: dirname(path) };
    });
  },
});

for (const target of ["esm", "cjs", "workerd"]) {
  for (const entry of ["node", "wasm", "validate", "testing", "fake-time"]) {
    if (target === "workerd" && entry === "node") continue;
    const hold = target === "workerd" ? forWorkerd : entry === "node" ? forNode : forPage;
    await build({
      entryPoints: [`src/${entry}.ts`],
      outdir: `dist/${target}`,
      bundle: true,
      format: target === "cjs" ? "cjs" : "esm",
      platform: entry === "node" ? "node" : "neutral",
      target: "es2022",
      external: ["cloudflare:workers"],
      inject: ["src/utf8.ts"],
      define: {
        VERSION: JSON.stringify(version),
        IS_WORKERD: String(target === "workerd"),
        ...(target === "cjs" && { "import.meta.url": "__filename" }),
      },
      plugins: [loaders(hold, entry)],
      // This removes the code for workerd from the other targets.
      minifySyntax: true,
      minify: entry === "validate",
    });
  }
  cpSync("generated/types", `dist/${target}`, { recursive: true });
}
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
