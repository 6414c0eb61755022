#!/usr/bin/env bash
# packages.sh [--name-only] GROUP...
# Installs the Debian or Ubuntu packages of these groups that the machine lacks, where it may.
# Elsewhere, or with --name-only, it names them. On other systems it leaves the build to complain.
set -euo pipefail

# Debian has a kernel for arm64 in a package that any processor can install. Ubuntu does not.
arm64_kernel() {
    ! grep -qx ID=debian /etc/os-release ||
        sed -n 's/^VERSION_ID="\([0-9]*\)"$/debian-installer-\1-netboot-arm64/p' /etc/os-release
}

# for_command COMMAND PACKAGE: for a command that may have come by another way.
for_command() {
    command -v "$1" >/dev/null || echo "$2"
}

packages_of() {
    case $1 in
    build) echo gcc libc6-dev pkg-config binutils binutils-dev libiberty-dev libelf-dev libdw-dev \
        zlib1g-dev libglib2.0-dev libjansson-dev libxxhash-dev ;;
    demo) echo libfftw3-dev ;;
    check) echo bats jq g++ gfortran gdb valgrind strace clang flang-19 lld mold llvm libclang-rt-dev \
        libc++-dev libc++abi-dev libgc-dev libgmp-dev liblapack-dev libblas-dev libsqlite3-dev \
        cmake meson ninja-build ccache autoconf automake libtool petsc-dev openmpi-bin libhdf5-dev \
        python3-numpy libicu-dev libgsl-dev gromacs mandoc \
        environment-modules mpich libmpich-dev libomp-dev chromium \
        gcc-aarch64-linux-gnu g++-aarch64-linux-gnu gfortran-aarch64-linux-gnu \
        clang-22 libc6-dev-arm64-cross qemu-user qemu-system-arm cpio gdb-multiarch "$(arm64_kernel)" \
        libopen-trace-format2-dev otf2-tools time "$(for_command npm npm)" \
        "$(for_command ld.gold binutils-gold)" \
        "$(for_command aarch64-linux-gnu-ld.gold binutils-gold-aarch64-linux-gnu)" ;;
    lint) echo clang-format-22 clang-tidy-22 shellcheck ;;
    bench) echo uftrace qemu-user gcc-aarch64-linux-gnu clang-22 libc6-dev-arm64-cross \
        clang libgmp-dev liblapack-dev libssl-dev petsc-dev openmpi-bin \
        libopen-trace-format2-dev chromium jq g++ gromacs libhdf5-dev libicu-dev libopenblas-pthread-dev ;;
    fuzz) echo clang-22 libclang-rt-22-dev ;;
    esac
}

is_installed() {
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1:$architecture" 2>/dev/null ||
        dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# No package of the machine's is ever removed, as Lmod would be for environment-modules.
install=(apt-get install -y -qq --no-install-recommends --no-remove)
would_install() { "${install[@]}" --simulate "$@" >/dev/null 2>&1; }

name_only=false
if [ "${1:-}" = --name-only ]; then
    name_only=true
    shift
fi
command -v apt-get >/dev/null || exit 0
architecture=$(dpkg --print-architecture)

missing=()
for group in "$@"; do
    for package in $(packages_of "$group"); do
        is_installed "$package" || missing+=("$package")
    done
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=(env)
if [ "$(id -u)" != 0 ]; then
    as_root=(sudo -n env)
    [ ! -t 0 ] || as_root=(sudo env)
fi
if ! $name_only; then
    echo "Installing the packages that this needs: ${missing[*]}"
    if "${as_root[@]}" true 2>/dev/null; then
        "${as_root[@]}" apt-get update -qq
        mapfile -t offered < <(apt-cache --no-all-versions show "${missing[@]}" 2>/dev/null |
            sed -n 's/^Package: //p')
        for package in "${missing[@]}"; do
            [[ " ${offered[*]} " == *" $package "* ]] || echo "apt offers no $package; going on without it."
        done
        if ! would_install "${offered[@]}"; then
            for place in "${!offered[@]}"; do
                would_install "${offered[place]}" && continue
                echo "${offered[place]} conflicts with what is installed; going on without it."
                unset "offered[place]"
            done
        fi
        exec "${as_root[@]}" DEBIAN_FRONTEND=noninteractive "${install[@]}" "${offered[@]}"
    fi
fi
echo "These packages are missing: ${missing[*]}" >&2
echo "Install them with apt-get, or see INSTALL; PACKAGES=no skips this check." >&2
exit 1
