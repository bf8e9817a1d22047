#!/usr/bin/env bash
# check-glibc.sh BINARY VERSION: fails if the binary needs a glibc newer than VERSION.
set -euo pipefail

needed=$(readelf --version-info "$1" | grep --only-matching --perl-regexp 'GLIBC_\K[0-9.]+' | sort --version-sort | tail -n 1)
echo "$1 needs glibc $needed; the limit is $2."
printf '%s\n' "$needed" "$2" | sort --version-sort --check=quiet
