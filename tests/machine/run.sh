#!/usr/bin/env bash
# run.sh PROGRAM ARGUMENTS...: runs an AArch64 program under a real kernel, on an emulated machine
# that has a copy of this folder. Gives back its output, its status and the files of ./run.
# qemu-user will not do for all: it makes a vfork a fork, and may ignore MADV_WIPEONFORK.
set -euo pipefail

root=$(mktemp -d)
trap 'rm -rf "$root"*' EXIT
mkdir "$root"/{proc,sys,lib}
cp "$MACHINE_INIT" "$root/init"
cp /usr/aarch64-linux-gnu/lib/{ld-linux-aarch64.so.1,lib{c,m,stdc++}.so.6,lib{gcc_s,gomp}.so.1} "$root/lib"
cp -r --parents "$PWD" "$root"
ln -s "$PWD" "$root/work"
printf '%s\0' "$@" >"$root/arguments"
env -0 >"$root/variables"
(cd "$root" && find . | cpio --create --format=newc --quiet) >"$root.cpio"

unneeded=init_kprobe_trace,cubictcp_register,of_platform_default_populate_init,inet6_init
mkdir "$root.out" "$root.out/run"
env -C "$root.out" qemu-system-aarch64 -machine virt -cpu "$QEMU_CPU" -smp 2 -m 1G -nic none -display none -no-reboot \
    -semihosting-config enable=on,userspace=on -kernel "$MACHINE_KERNEL" -initrd "$root.cpio" \
    -append "quiet panic=-1 cryptomgr.notests initcall_blacklist=$unneeded" </dev/null
rmdir "$root.out/run" 2>/dev/null || cp -r "$root.out/run" .
cat "$root.out/output"
exit "$(<"$root.out/status")"
