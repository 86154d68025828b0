#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The Debian packages, and DKMS, in an emulated Debian.
. ./lib.sh

debs=$TOP/build/deb

builds_for_the_host()
{
	rm -rf "$debs"
	make -s -C "$TOP" deb
	for deb in "$debs"/peemu_*.deb "$debs"/peemu-report_*.deb; do
		dpkg-deb -x "$deb" "$tmp/host"
	done
	assert_match "$(PATH=/bin "$tmp/host/usr/bin/peemu" report --help)" '^Usage: peemu report'
}

work_on_a_board()
{
	make -s -C "$TOP" deb DEB_ARCH=arm64
	"$TOP/scripts/setup" debian-arm64
	mkdir "$tmp/debs"
	cp debian-guest.sh "$debs"/*_all.deb "$debs"/*peemu_*_arm64.deb \
		"$debs"/libpeemu0_*_arm64.deb "$debs"/libpeemu-dev_*_arm64.deb "$tmp/debs"
	"$TOP/scripts/vm" a53 --cpus 1 --memory 3G --timeout 3600 --add "$tmp/debs" -- "
		set -e
		mkdir /debian
		hostio get '$PEEMU_CACHE/debian-arm64/root.tar' >root.tar
		tar -x -C /debian -f root.tar
		rm root.tar
		mv debs /debian
		for folder in dev proc sys; do mount -o bind /\$folder /debian/\$folder; done
		chroot /debian /debs/debian-guest.sh"
}

check_each builds_for_the_host work_on_a_board
finish
