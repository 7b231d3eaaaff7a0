#!/bin/bash
# Makes zotak-bundle.tar.gz, which installs with no network. Run it where install.sh has been run,
# on the same release of the same system as the tables.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
bundle=$(mktemp -d)/zotak-bundle
trap 'rm -r "$(dirname "$bundle")"' EXIT
mkdir -p "$bundle/debs"

cp -r "$here" "$here/../constraints.txt" "$bundle"
(. /etc/os-release && echo "$VERSION_CODENAME $(uname -m)") >"$bundle/release"
/opt/zotak/current/bin/pip wheel -q --constraint "$bundle/constraints.txt" --wheel-dir "$bundle/wheels" "$here/.."

# Every installed package that ours depend on, however indirectly.
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
ours=$(grep -Fx -f "$here/packages.txt" <<<"$installed")
xargs apt-cache depends --recurse --important --installed <<<"$ours" |
    grep -Fx -f <(echo "$installed") | sort -u | (cd "$bundle/debs" && xargs apt-get download -qq)

tar -czf zotak-bundle.tar.gz -C "$(dirname "$bundle")" zotak-bundle
echo "Made zotak-bundle.tar.gz"
