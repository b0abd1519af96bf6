#!/bin/bash
# Fails if the files of a static library call each other in a circle. usage: acyclic.sh LIBRARY
set -euo pipefail

symbols() {
    nm --print-file-name --extern-only "$@" | awk '{ split($1, path, ":"); print $NF, path[2] }' | sort
}

join <(symbols --undefined-only "$1") <(symbols --defined-only "$1") | cut -d' ' -f2,3 | tsort
