NPM_TOOLS := bindings-node/node_modules/.package-lock.json
NPM_BIN := $(CURDIR)/bindings-node/node_modules/.bin
GENERATED := bindings-node/generated
WASM_FEATURES_checks := --no-default-features
WASM_FEATURES_testing := --no-default-features --features testing

$(GENERATED)/%_bg.wasm: $(CORE) bindings-wasm/Cargo.toml $(wildcard bindings-wasm/src/*.rs) $(NPM_TOOLS)
	scripts/wasm-cargo.sh build --locked --profile wasm --target wasm32-unknown-unknown \
		--target-dir target/for-wasm -p tickmint-wasm $(WASM_FEATURES_$*)
	cargo run --quiet --locked --manifest-path scripts/wasm-bindgen/Cargo.toml \
		--target-dir $(CACHE)/wasm-bindgen -- \
		target/for-wasm/wasm32-unknown-unknown/wasm/tickmint_wasm.wasm $(GENERATED) $*
	$(NPM_BIN)/wasm-opt -Os --converge --one-caller-inline-max-function-size=20 --strip-producers \
		--enable-bulk-memory --enable-nontrapping-float-to-int \
		--enable-sign-ext --enable-reference-types --enable-multivalue $@ -o $@
