#!/usr/bin/env bash
# Makes the README's figures in docs/images from real runs.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# check and replay end with status 1 when they find the violation, as they must here.
violated() {
  local status=0
  "$root/dev" run "$@" >/dev/null || status=$?
  [[ $status -eq 1 ]]
}

stem=$out/gc-pause.lock-cache.duplicate-effect
violated check gc-pause --out "$out"
violated replay "$stem.json" --out "$out"
"$root/dev" run compare payment --runs 10000 --out "$out" >/dev/null

install -D -m 644 "$stem.svg" "$root/docs/images/lock-expiry.svg"
install -D -m 644 "$out/matrix.svg" "$root/docs/images/matrix.svg"
