# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154

# in_debian SCRIPT FILE...: runs SCRIPT as root of a fresh Debian on an emulated
# Cortex-A53, in a folder that holds the FILEs.
in_debian()
{
	"$TOP/scripts/setup" debian-arm64
	mkdir "$tmp/job"
	cp -r "$@" "$tmp/job"
	"$TOP/scripts/vm" a53 --cpus 1 --memory 3G --add "$tmp/job" -- "
		set -e
		mkdir /debian
		mount -t tmpfs -o size=2G,mode=755 root /debian
		hostio get '$PEEMU_CACHE/debian-arm64/root.tar' | tar -x -C /debian
		mv job /debian
		for folder in dev proc sys; do mount -o rbind /\$folder /debian/\$folder; done
		exec env -i PATH=/usr/sbin:/usr/bin /bin/chroot /debian sh -c 'cd job && ./$1'"
}
