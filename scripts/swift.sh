#!/usr/bin/env bash
# Runs a command with Swift on the path. With none installed, it uses Debian 13's, in a chroot
# under CACHE that sees the checkout at the same path. That needs root, and 3.4 GB.
set -euo pipefail

if command -v swift >/dev/null; then exec "$@"; fi
if [[ $(id -u) != 0 ]]; then
  echo "Swift is not on the path. Install Swift 6, or run this as root to set up Debian's." >&2
  exit 1
fi
root=$CACHE/swift
checkout=$(cd "$(dirname "$0")/.." && pwd)
if [[ ! -e $root/ready ]]; then
  "$checkout/scripts/need.sh" debootstrap debootstrap
  rm -rf "$root"
  debootstrap --variant=minbase trixie "$root" >/dev/null
  chroot "$root" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --quiet \
    --no-install-recommends swiftlang swiftlang-dev libc6-dev libstdc++-14-dev git tzdata >/dev/null
  touch "$root/ready"
fi
mkdir -p "$root$checkout"
# The mounts end with this namespace.
# shellcheck disable=SC2016 # The inner shell expands them.
exec unshare --mount bash -ec '
  mount -t proc proc "$0/proc"
  mount --bind "$1" "$0$1"
  exec chroot "$0" env --chdir="$2" "${@:3}"' "$root" "$checkout" "$PWD" "$@"
