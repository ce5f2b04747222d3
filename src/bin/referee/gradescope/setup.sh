#!/usr/bin/env bash
# Gradescope runs this once, as it builds the image.
set -euo pipefail
cd "$(dirname "$0")"

# Each is a command, with its package after a colon where the name differs.
read -ra needs <<<"@TOOLS@"
missing=()
for need in "${needs[@]}"; do
    command -v "${need%:*}" >/dev/null || missing+=("${need#*:}")
done
if ((${#missing[@]})); then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
fi

chmod 755 referee
# Puts the state of the compilers and the sandbox into the build's log.
REFEREE_CACHE=$PWD/cache ./referee doctor || true
