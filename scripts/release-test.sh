#!/usr/bin/env bash
# Installs this platform's packages from a release, and runs the conformance files on each:
# release-test.sh FOLDER NPM_NAME
set -euo pipefail
release=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

python -m pip install --quiet pytest pytest-timeout
python -m pip install --quiet --no-index --only-binary :all: --find-links "$release" tickmint
python -m pytest --quiet bindings-python/tests/test_conformance.py

(
  cd tests
  npm install --no-save --no-audit --omit=dev --ignore-scripts "$release"/tickmint-[0-9]*.tgz "$release/tickmint-$2"-[0-9]*.tgz
  # Only the addon has metrics, so this fails if the package falls back to wasm.
  node --eval 'new (require("tickmint").Hlc)().metrics()'
  node --test js/engines.test.mjs
)

mvn --batch-mode --quiet org.apache.maven.plugins:maven-install-plugin:3.2.0:install-file -Dfile="$(ls "$release"/tickmint-[0-9]*.jar)"
rm -rf build/release-jvm && mkdir -p build/release-jvm/src/test/java
cp -r tests/jvm/pom.xml conformance build/release-jvm
cp tests/jvm/src/test/java/ConformanceTest.java build/release-jvm/src/test/java
mvn --batch-mode --quiet --file build/release-jvm test
