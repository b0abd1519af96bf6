#!/bin/bash
# The longer tests of packaging: the .deb, and the example built on a cltwin from a git URL (the
# last commit), run with PoCL, each simulated faulty device, and nothing at all.
#   delivered.sh BUILD
set -euo pipefail
# shellcheck source=tests/unit/api/package/common.sh
source "$(dirname "$0")/common.sh"

# Why the twin has to stand in for each simulated device.
declare -A reasons=(
    ['local-cas']=wrong-result ['dropped-barrier']=wrong-result ['narrow-long']=wrong-result
    ['shifted-fields']=wrong-result ['inaccurate-builtin']=wrong-result
    ['failed-build']=build-failed ['crash']=crash ['hang']=hang ['device-lost']=launch-failed
)

survives_every_device() {
    local fault
    gives_right_output "$1"
    said 'wrong-result: find_quantiles'
    for fault in "${!reasons[@]}"; do
        gives_right_output env CLTWIN_HANG_SECONDS=3 "$1" --simulate "$fault"
        said "${reasons[$fault]}: "
    done
    runs_in_a_bare_root "$1"
}

echo 'CPack makes a .deb, on whose files the example builds.'
passes cpack --config "$1/CPackConfig.cmake" -B "$scratch/deb"
passes dpkg-deb --field "$scratch"/deb/cltwin_*.deb Depends
said libsleef
passes dpkg-deb --extract "$scratch"/deb/cltwin_*.deb "$scratch/unpacked"
passes cat "$scratch/unpacked/usr/share/cltwin/cltwin.icd"
said /usr/lib/cltwin/libcltwin-icd.so
build_example "$scratch/installed" -DCMAKE_PREFIX_PATH="$scratch/unpacked/usr"
survives_every_device "$scratch/installed/pipeline"

echo 'It builds on a cltwin that FetchContent takes from a git URL.'
build_example "$scratch/fetched" -DCLTWIN_GIT="file://$root"
passes ctest --test-dir "$scratch/fetched"
survives_every_device "$scratch/fetched/pipeline"
