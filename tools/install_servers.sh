#!/usr/bin/env bash
# Installs the programs that the tests start, where apt can. The tests run their own copies on
# loopback, with temporary folders, and skip what is missing (in CI they fail).
set -euo pipefail
wanted=(redis-server mariadb-server postgresql pgbouncer nginx curl jq chromium-headless-shell fonts-noto-cjk)
command -v apt-get >/dev/null || { echo "No apt here. For all tests, install: ${wanted[*]}"; exit 0; }
missing=()
for package in "${wanted[@]}"; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0
as_root=()
if [ "$(id -u)" != 0 ]; then
  sudo -n true 2>/dev/null || { echo "For all tests: sudo apt-get install ${missing[*]}"; exit 0; }
  as_root=(sudo)
fi
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
