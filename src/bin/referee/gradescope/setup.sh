#!/usr/bin/env bash
# Gradescope runs this once, as it builds the image. It installs what needs.json lists and the image lacks, and then
# grades the solution. If any of that fails, so does the build.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/tools
# shellcheck source=/dev/null
source "$root/source/environment.sh"
# Student code runs as another user, who must be able to start the tools.
umask 022

micromamba_release=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-linux-64
micromamba_sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3
export MAMBA_ROOT_PREFIX=$tools/downloads
PATH=$PATH:$MAMBA_ROOT_PREFIX/bin

from_apt() {
    [[ -v has_apt_lists ]] || apt-get update -qq
    has_apt_lists=yes
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

# Installs the release of the machine that packed the zip, or failing that a later one.
from_conda() {
    local command=$1 release=$2 package=$3
    shift 3
    if ! command -v micromamba >/dev/null; then
        command -v curl >/dev/null || from_apt curl ca-certificates
        curl --fail --silent --show-error --location --retry 3 --create-dirs \
            --output "$MAMBA_ROOT_PREFIX/bin/micromamba" "$micromamba_release"
        sha256sum --check --quiet <<<"$micromamba_sha256  $MAMBA_ROOT_PREFIX/bin/micromamba"
        chmod 755 "$MAMBA_ROOT_PREFIX/bin/micromamba"
    fi
    local create=(micromamba create --yes --prefix "$tools/$command" --override-channels --channel conda-forge)
    "${create[@]}" "$package=$release" "$@" || "${create[@]}" "$package>=$release" "$@"
}

from_pip() {
    "$tools/python3/bin/python3" -m pip install --quiet --no-cache-dir "$@"
}

chmod 755 "$root/source/referee"
orders=$("$root/source/referee" gradescope lacks --root "$root")
while read -ra order; do
    ((${#order[@]})) || continue
    echo "Installing: ${order[*]}"
    "from_${order[0]}" "${order[@]:1}" </dev/null
done <<<"$orders"
rm -rf "$MAMBA_ROOT_PREFIX"

# Puts the state of the compilers and the sandbox into the build's log.
"$root/source/referee" doctor || true
"$root/source/referee" gradescope prove --root "$root"
