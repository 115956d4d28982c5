// Bundles each entry for `import`, `require` and workerd, with its types beside it.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

/** @type {import("esbuild").Plugin} */
const smallModule = {
  name: "the module without generators",
  setup(bundler) {
    bundler.onResolve({ filter: /generated\/full/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.replace("full", "checks")),
    }));
  },
};

/**
 * Holds a module as a string with a character for each byte. Gzipped, that is smaller than base 64,
 * in which a repeated run of bytes seldom looks the same twice.
 * @type {import("esbuild").Plugin}
 */
const inlineModule = {
  name: "wasm as a string",
  setup(bundler) {
    bundler.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({
      contents: `const text = ${JSON.stringify(readFileSync(path, "latin1"))};
        const bytes = new Uint8Array(text.length);
        for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
        export default bytes;`,
    }));
  },
};

for (const target of ["esm", "cjs", "workerd"]) {
  for (const entry of ["node", "wasm", "validate", "testing"]) {
    if (target === "workerd" && entry === "node") continue;
    await build({
      entryPoints: [`src/${entry}.ts`],
      outdir: `dist/${target}`,
      bundle: true,
      format: target === "cjs" ? "cjs" : "esm",
      platform: entry === "node" ? "node" : "neutral",
      target: "es2022",
      // workerd may not compile bytes, and imports the module instead.
      loader: { ".wasm": "copy" },
      assetNames: "[name]",
      define: {
        VERSION: JSON.stringify(version),
        ...(target === "cjs" && { "import.meta.url": "__filename" }),
      },
      plugins: [
        ...(entry === "validate" ? [smallModule] : []),
        ...(target === "workerd" ? [] : [inlineModule]),
      ],
      minify: entry === "validate",
    });
  }
  cpSync("generated/types", `dist/${target}`, { recursive: true });
}
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
cpSync("generated/addon.node", `dist/tickmint.${process.platform}-${process.arch}.node`);
