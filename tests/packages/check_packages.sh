#!/usr/bin/env bash
# Installs, uses and removes the packages in a minimal Debian 12, which it makes in FOLDER the first time.
#
# usage, as root: check_packages.sh FOLDER EVERY_PLATFORM PACKAGE...
set -euo pipefail

root=$(realpath --canonicalize-missing "$1")/root program=$2 packages=("${@:3}")
log=$root.log

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Its mounts and processes end with the command. PoCL needs /sys.
inside() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --mount --pid --fork --mount-proc="$root/proc" \
        sh -c 'mount --bind --read-only /sys "$0/sys" && exec chroot "$0" "$@"' "$root" \
        env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@" </dev/null
}

apt_inside() {
    inside apt-get -q -y --no-install-recommends -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-unsafe-io "$@" \
        >>"$log" 2>&1 || fail "apt-get $*; see $log"
}

make_root() {
    rm -rf "$root"
    mkdir -p "$root"
    debootstrap --variant=minbase bookworm "$root" >"$log"
    # LLVM 22 is in the security suite, which debootstrap leaves out.
    rm "$root/etc/apt/sources.list"
    cp -r /etc/apt/sources.list* "$root/etc/apt"
    inside useradd --create-home user
    touch "$root.complete"
}

# expect_right SETTINGS PLATFORM...: as an ordinary user, with an empty cache.
expect_right() {
    local settings output platform
    read -ra settings <<<"$1"
    rm -rf "$root/home/user/.cache"
    output=$(inside runuser --user user -- env "${settings[@]}" /tmp/every_platform) || fail "$output"
    echo "$output"
    for platform in "${@:2}"; do
        [[ $(grep -c ": $platform is right" <<<"$output") == 2 ]] || fail "$platform did not run the kernel"
    done
}

# The same on the CPU device and, if the module is among the packages, on llvmpipe.
expect_right_with_alsike() {
    expect_right "$1" Alsike "${@:2}"
    [[ ${packages[*]} != *alsike-mesa* ]] || expect_right "$1 ALSIKE_DEVICES=llvmpipe" Alsike "${@:2}"
}

[[ -e $root.complete ]] || make_root
apt_inside update
apt_inside purge --autoremove '?or(?name(^alsike),?exact-name(pocl-opencl-icd),?exact-name(mesa-opencl-icd))' \
    -o APT::AutoRemove::SuggestsImportant=false -o APT::AutoRemove::RecommendsImportant=false
cp "$program" "${packages[@]}" "$root/tmp"

echo "== Alone, with no compiler on the machine"
apt_inside install "${packages[@]/#*\//\/tmp\/}"
tools='.*/(.*-gnu-)?(cc|gcc|clang|as|ld|lld)(-[0-9]+)?'
! find "$root/usr/bin" -regextype egrep -regex "$tools" | grep . || fail "the packages brought these tools"
! inside dpkg-query --show | grep -- '-dev\b' || fail "the packages brought these development files"
expect_right_with_alsike ''

echo "== Beside PoCL and Mesa's OpenCL"
apt_inside install pocl-opencl-icd mesa-opencl-icd
# Without a GPU, Mesa has a device only if it is told to use llvmpipe.
mesa='LP_CL=1 RUSTICL_ENABLE=llvmpipe'
others=('Portable Computing Language' rusticl Clover)
expect_right_with_alsike "$mesa" "${others[@]}"

echo "== Removal"
apt_inside remove '?name(^alsike)'
! find "$root"/{etc,usr,var} -iname '*alsike*' -printf '%P\n' | grep . || fail "removal left these files"
! grep -i alsike "$root"/{var/lib/dpkg/status,etc/ld.so.cache} || fail "removal left these records"
expect_right "$mesa" "${others[@]}"
echo "The packages passed."
