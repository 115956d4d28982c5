#!/usr/bin/env bash
# Installs the servers that the tests start. Those of conda-forge go to CACHE, and need no root.
set -euo pipefail
need="$(dirname "$0")/need.sh"

conda() {
  local prefix="$CACHE/$1" program=$2
  shift 2
  [[ -x "$prefix/bin/$program" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "The tests need micromamba, to install: $*" >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

conda servers mysqld postgresql=18 mysql-server=9 redis-server=8
conda valkey valkey-server valkey-server=9
"$need" /usr/sbin/mariadbd mariadb-server-core
"$need" /usr/bin/my_print_defaults mariadb-client-core
"$need" /usr/sbin/pgbouncer pgbouncer
"$need" /usr/share/java/zookeeper.jar libzookeeper-java
"$need" promtool prometheus
"$need" java default-jre-headless
