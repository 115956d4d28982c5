.PHONY: lint-js

TARBALL := dist/tickmint-$(VERSION).tgz
JS_INSTALLED := node_modules/tickmint/package.json
LIBRARY := libtickmint_node.$(if $(filter Darwin,$(shell uname)),dylib,so)

$(NPM_TOOLS): bindings-node/package-lock.json
	cd bindings-node && npm ci --no-audit --no-fund

$(GENERATED)/addon.node: $(NATIVE) bindings-node/Cargo.toml $(wildcard bindings-node/addon/*)
	cargo build --release --locked -p tickmint-node
	mkdir -p $(GENERATED) && cp target/release/$(LIBRARY) $@

$(TARBALL): $(addprefix $(GENERATED)/,full_bg.wasm checks_bg.wasm testing_bg.wasm addon.node) \
		$(wildcard bindings-node/src/*) $(addprefix bindings-node/,build.js package.json tsconfig.json)
	mkdir -p dist && cp README.md LICENSE-MIT LICENSE-APACHE bindings-node
	cd bindings-node && rm -rf dist generated/types && $(NPM_BIN)/tsc && node build.js
	cd bindings-node && npm pack --silent --pack-destination ../dist

# Installed at the root, it is what `import "tickmint"` finds from examples/, bench/ and tests/.
$(JS_INSTALLED): $(TARBALL)
	rm -rf node_modules
	npm install --silent --prefix . --no-save --no-package-lock --no-audit --no-fund ./$(TARBALL)
	touch $@

lint-js: $(TARBALL)
	$(NPM_BIN)/biome ci --error-on-warnings
	$(NPM_BIN)/publint run --strict $(TARBALL)

test-js: $(JS_INSTALLED)
	scripts/need.sh chromium chromium
	node --test --test-timeout=300000 --test-reporter=spec tests/js/*.test.mjs

test-python: $(JS_INSTALLED)
