# shellcheck shell=bash
# What the tests of the package share: a scratch folder with a copy of the example, and checks.
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../../..")
scratch=$(mktemp -d -t 'cltwin package XXXXXX')
trap 'chmod -R u+w "$scratch" && rm -rf "$scratch"' EXIT
cp -r "$root/api/examples/pipeline" "$scratch/app"
echo libpocl.so.2 >"$scratch/pocl.icd"
export OCL_ICD_VENDORS=$scratch/pocl.icd CLTWIN_TRUST_DIR=$scratch/trust

# passes COMMAND... shows what it printed only if it fails.
passes() {
    output=$("$@" 2>&1) && return
    printf 'FAILED: %s\n%s\n' "$*" "$output" >&2
    exit 1
}

# said TEXT: the last command printed it.
said() {
    [[ $output == *"$1"* ]] && return
    printf 'FAILED: no "%s" in:\n%s\n' "$1" "$output" >&2
    exit 1
}

# build_example FOLDER CMAKE-OPTION...
build_example() {
    passes cmake -S "$scratch/app" -B "$1" "${@:2}"
    passes cmake --build "$1" --parallel "$(nproc)"
}

# gives_right_output COMMAND... with no trust from earlier runs.
gives_right_output() {
    rm -rf "$CLTWIN_TRUST_DIR"
    passes "$@"
    said 'the output is right'
}

# runs_in_a_bare_root PROGRAM: with only the libraries that it links, and nowhere to write.
runs_in_a_bare_root() {
    local bare library enter=(chroot --userspec 65534:65534)
    ((EUID == 0)) || enter=(unshare --user --root)
    if ! "${enter[@]}" / true 2>/dev/null; then
        echo "  skipped: this system does not allow \`${enter[*]}\`"
        return
    fi
    bare=$(mktemp -d "$scratch/root XXXXXX") && chmod a+rx "$bare" && mkdir "$bare"/lib{,64}
    cp "$1" "$bare/pipeline"
    while read -r library; do
        cp "$library" "$bare/lib/"
    done < <(ldd "$1" | sed -nE 's/^\s*(\S+ => )?(\/.*) \(0x.*/\2/p')
    cp "$bare"/lib/ld-linux* "$bare/lib64/"
    passes test -z "$(find "$bare" -name '*OpenCL*')"
    chmod -R a-w "$bare"
    if [[ -e $bare/lib/libomp.so.5 ]]; then
        # LLVM's OpenMP does not start without it.
        chmod u+w "$bare" && mkdir -p "$bare/dev/shm" && chmod 1777 "$bare/dev/shm"
    fi
    gives_right_output "${enter[@]}" "$bare" /pipeline
    said 'device: none'
}
