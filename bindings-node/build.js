// Bundles each entry for `import`, `require` and workerd, with its types beside it.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { deflateRawSync } from "node:zlib";
import { build } from "esbuild";

const { version } = JSON.parse(readFileSync("../package.json", "utf8"));

// Each of these ways to hold a module gives the imports and the expression that yield it.

/** workerd may not compile bytes, and imports the file instead. */
function asFile(/** @type {string} */ path) {
  cpSync(path, `dist/workerd/${basename(path)}`);
  return [`import compiled from "./${basename(path)}";`, "compiled"];
}

/**
 * As ASCII text, which survives any page's encoding: a character for each byte, and from 126 up a
 * mark in front that holds the top bit. Gzipped, that is smaller than base 64, in which a repeated
 * run of bytes seldom looks the same twice.
 */
function asText(/** @type {string} */ path) {
  const bytes = [...readFileSync(path)];
  const codes = bytes.flatMap((byte) => (byte < 126 ? byte : [126 + (byte >> 7), byte & 127]));
  const decoded = `((text) => {
    const bytes = new Uint8Array(${bytes.length});
    for (let at = 0, to = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      bytes[to++] = code < 126 ? code : (code << 7) | text.charCodeAt(++at);
    }
    return bytes;
  })(${JSON.stringify(Buffer.from(codes).toString())})`;
  return ["", decoded];
}

/** Deflated, which for a large module saves more than the inflater costs. */
function asDeflated(/** @type {string} */ path) {
  const text = deflateRawSync(readFileSync(path), { level: 9 }).toString("base64");
  const licence = readFileSync("../node_modules/fflate/LICENSE", "utf8");
  return [
    `/*! This includes fflate.\n${licence}*/ import { inflateSync, strToU8 } from "fflate/browser";`,
    `inflateSync(strToU8(atob("${text}"), true))`,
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
          const module = ${hold === asFile ? module : `new WebAssembly.Module(${module})`};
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
    const isSmall = entry !== "node" && entry !== "wasm";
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
      plugins: [loaders(target === "workerd" ? asFile : isSmall ? asText : asDeflated, entry)],
      // This removes the code for workerd from the other targets.
      minifySyntax: true,
      minify: entry === "validate",
    });
  }
  cpSync("generated/types", `dist/${target}`, { recursive: true });
}
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
