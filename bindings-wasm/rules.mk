NPM_TOOLS := node_modules/.package-lock.json
NPM_BIN := $(CURDIR)/node_modules/.bin
GENERATED := bindings-node/generated
WASM_FEATURES_checks := --no-default-features
WASM_FEATURES_testing := --no-default-features --features testing

$(GENERATED)/%_bg.wasm: $(CORE) bindings-wasm/Cargo.toml $(wildcard bindings-wasm/src/*.rs) $(NPM_TOOLS)
	RUSTFLAGS='--cfg aes_backend_soft="compact"' scripts/wasm-cargo.sh build --locked --profile wasm --target wasm32-unknown-unknown \
		--target-dir $(TARGET)/for-wasm -p tickmint-wasm $(WASM_FEATURES_$*)
	cargo run --quiet --locked --manifest-path scripts/wasm-bindgen/Cargo.toml \
		--target-dir $(CACHE)/wasm-bindgen -- \
		$(TARGET)/for-wasm/wasm32-unknown-unknown/wasm/tickmint_wasm.wasm $(GENERATED) $*
	$(NPM_BIN)/wasm-opt -Oz --one-caller-inline-max-function-size=20 --strip-producers --strip-target-features \
		--enable-bulk-memory --enable-nontrapping-float-to-int \
		--enable-sign-ext --enable-reference-types --enable-multivalue $@ -o $@
