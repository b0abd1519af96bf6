#!/bin/bash
# Installs a build under a prefix with a space in it, and uses each part from outside the checkout.
#   installed.sh BUILD
set -euo pipefail
# shellcheck source=tests/unit/api/package/common.sh
source "$(dirname "$0")/common.sh"
prefix="$scratch/the prefix"
passes cmake --install "$1" --prefix "$prefix"

echo 'The example builds with find_package, and passes with its cases on PoCL.'
build_example "$scratch/build" -DCMAKE_PREFIX_PATH="$prefix"
passes ctest --test-dir "$scratch/build" --verbose
said 'the output is right'
said 'device: pthread'
said 'match        blur on pthread'

echo 'It needs no OpenCL, no compiler and no writable folder.'
runs_in_a_bare_root "$scratch/build/pipeline"

echo 'pkg-config links the shared library, or the static one.'
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
# It escapes spaces for a shell to read.
# shellcheck disable=SC2162
read -a shared < <(pkg-config --cflags --libs cltwin)
# shellcheck disable=SC2162
read -a static < <(pkg-config --static --cflags --libs cltwin)
passes "${CC:-cc}" "$root/api/examples/first.c" -o "$scratch/first" "${shared[@]}"
passes env LD_LIBRARY_PATH="$prefix/lib" "$scratch/first"
passes "${CC:-cc}" "$root/api/examples/first.c" -o "$scratch/first" "${static[@]/#-lcltwin/-l:libcltwin.a}"
passes "$scratch/first"

echo 'An OpenCL program links the guarded driver in place of the loader.'
mkdir "$scratch/guarded"
cp "$root/api/examples/guarded.c" "$scratch/guarded"
cat >"$scratch/guarded/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.20)
project(guarded C)
find_package(cltwin REQUIRED)
add_executable(guarded guarded.c)
target_link_libraries(guarded PRIVATE cltwin::OpenCL)
END
passes cmake -S "$scratch/guarded" -B "$scratch/guarded/build" -DCMAKE_PREFIX_PATH="$prefix"
passes cmake --build "$scratch/guarded/build"
passes "$scratch/guarded/build/guarded"
said '1 verified, 0 unverified, 0 fallen back'
passes env OCL_ICD_VENDORS="$prefix/share/cltwin/guarded/" CLTWIN_VENDORS="$scratch/pocl.icd" clinfo -l
said pthread

echo 'The library exports just what its headers declare, each with a version.'
passes diff \
    <(cat "$prefix"/include/*.h | tr '\n' ' ' | grep -oP 'TWIN_API [^;(#]*?\K\btwin_\w+(?=\()' | sort) \
    <(nm -D --defined-only "$prefix/lib/libcltwin.so.0" | sed -nE 's/.* T (\w+)@@CLTWIN_.*/\1/p' | sort)

echo 'The driver, the man page and the completion work.'
passes env OCL_ICD_VENDORS="$prefix/share/cltwin/" clinfo -l
said cltwin
passes cat "$prefix/share/man/man1/cltwin.1"
said '.SS cltwin check [OPTION]... PATH...'
said '\fB\-\-shard \fII/N'
completes() {
    # shellcheck disable=SC1091
    source "$prefix/share/bash-completion/completions/cltwin"
    COMP_WORDS=("$prefix/bin/cltwin" "$@") COMP_CWORD=$#
    _cltwin
    echo "<${COMPREPLY[*]}>"
}
passes completes sel
said '<selftest>'
passes completes check --qu
said '<--quick>'
