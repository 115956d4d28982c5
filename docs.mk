# The manual as a site, with each language's API reference and the playground.
.PHONY: docs docs-serve

API := build/api

docs: $(addprefix $(API)/,python js rust java) build/playground/index.html build/python-docs
	rm -rf build/manual build/site
	$(PYTHON) scripts/site_pages.py build/manual
	$(VENV)/zensical build --strict --config-file build/manual/zensical.toml
	mv build/manual/html build/site
	cp -r $(API) build/playground build/site

docs-serve: docs
	$(PYTHON) -m http.server --bind 127.0.0.1 --directory build/site $(PORT)

# The integrations import their frameworks, which are in the group `test`.
$(API)/python: build/python-installed build/python-test build/python-docs scripts/python_api.py
	rm -rf $@
	$(VENV)/python scripts/python_api.py $@

# TypeDoc needs an older TypeScript than the package is built with, and so has a folder of its own.
$(API)/js: $(JS_BUILT) build/site-tools site/typedoc.json site/tsconfig.json
	site/node_modules/.bin/typedoc --options site/typedoc.json --out $@

$(API)/rust: $(NATIVE)
	rm -rf $@ $(TARGET)/doc && mkdir -p $(@D)
	cargo doc --locked --no-deps -p tickmint -p tickmint-core
	cp -r $(TARGET)/doc $@

$(API)/java: build/jar-installed
	rm -rf $@ && mkdir -p $(@D)
	$(MVN) --file bindings-uniffi/jvm javadoc:javadoc
	cp -r build/jvm/reports/apidocs $@
