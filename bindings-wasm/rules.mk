NPM_TOOLS := node_modules/.package-lock.json
NPM_BIN := $(CURDIR)/node_modules/.bin
GENERATED := bindings-node/generated
JS_SHARED := bindings-node/shared/Cargo.toml $(wildcard bindings-node/shared/src/*.rs)
WASM_MODULES := $(patsubst %,$(GENERATED)/%_bg.wasm,checks hlc ids orders public testing text uuid)

# These settings give the smallest gzipped file. The lowest addresses are the far end of the stack,
# so wasm-opt may take them for unused.
$(GENERATED)/%_bg.wasm: $(CORE) bindings-wasm/Cargo.toml $(wildcard bindings-wasm/src/*.rs) \
		$(JS_SHARED) $(NPM_TOOLS)
	RUSTFLAGS='--cfg aes_backend_soft="compact"' scripts/wasm-cargo.sh build --locked --profile wasm --target wasm32-unknown-unknown \
		--target-dir $(TARGET)/for-wasm -p tickmint-wasm --features $*
	cargo run --quiet --locked --manifest-path scripts/wasm-bindgen/Cargo.toml \
		--target-dir $(CACHE)/wasm-bindgen -- \
		$(TARGET)/for-wasm/wasm32-unknown-unknown/wasm/tickmint_wasm.wasm $(GENERATED) $*
	$(NPM_BIN)/wasm-opt -Oz -Oz --one-caller-inline-max-function-size=20 --strip-producers --strip-target-features \
		--low-memory-unused --zero-filled-memory --skip-pass=merge-similar-functions \
		--enable-bulk-memory --enable-nontrapping-float-to-int \
		--enable-sign-ext --enable-reference-types --enable-multivalue $@ -o $@
