#!/bin/sh
# Installs the Debian packages of packages.txt that are missing. Elsewhere, lists them.
set -eu
packages=$(sed 's/#.*//' "$(dirname "$0")/packages.txt")

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian. Install your system's equivalents of:" $packages
    exit 0
fi

missing=
for package in $packages; do
    case $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true) in
    installed) ;;
    *) missing="$missing $package" ;;
    esac
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
