#!/usr/bin/env bash
# Makes sure of a program or file: need.sh PROGRAM DEBIAN_PACKAGE...
set -euo pipefail

program=$1
shift
if [[ -e $program ]] || command -v "$program" >/dev/null; then exit; fi
as_root=()
[[ $(id -u) == 0 ]] || as_root=(sudo --non-interactive)
if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
  "${as_root[@]}" apt-get update --quiet --quiet
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --quiet --no-install-recommends "$@" >/dev/null
  exit
fi
echo "The tests need $program, and it could not be installed. On Debian it is in: $*" >&2
exit 1
