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
      loader: { ".wasm": target === "workerd" ? "copy" : "binary" },
      assetNames: "[name]",
      define: {
        VERSION: JSON.stringify(version),
        ...(target === "cjs" && { "import.meta.url": "__filename" }),
      },
      plugins: entry === "validate" ? [smallModule] : [],
      minify: entry === "validate",
    });
  }
  cpSync("generated/types", `dist/${target}`, { recursive: true });
}
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
cpSync("generated/addon.node", `dist/tickmint.${process.platform}-${process.arch}.node`);
