#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The Debian packages, and DKMS, in an emulated Debian.
. ./lib.sh
. ./debian.sh

debs=$TOP/build/deb

builds_for_the_host()
{
	rm -rf "$debs"
	make -s -C "$TOP" static
	make -s -C "$TOP" deb
	for deb in "$debs"/peemu_*.deb "$debs"/peemu-report_*.deb; do
		dpkg-deb -x "$deb" "$tmp/host"
	done
	assert_match "$(PATH=/bin "$tmp/host/usr/bin/peemu" report --help)" '^Usage: peemu report'
	for name in arm64 armhf armv6; do
		cmp "$TOP/build/static/$name/peemu" "$tmp/host/usr/lib/peemu-static/$name/peemu"
	done
}

work_on_a_board()
{
	make -s -C "$TOP" deb DEB_ARCH=arm64
	in_debian guest-packages.sh "$debs"/*_all.deb "$debs"/peemu_*_arm64.deb \
		"$debs"/libpeemu0_*_arm64.deb "$debs"/libpeemu-dev_*_arm64.deb
}

check_each builds_for_the_host work_on_a_board
finish
