#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What a board's owner does, in a copy of the tree and on an emulated board.
. ./lib.sh

kernel=$PEEMU_CACHE/kernel-6.1-arm64
export KDIR="$kernel/build" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-
"$TOP/scripts/setup" kernel-6.1-arm64
rsync -a --exclude /build --exclude /.git "$TOP/" "$tmp/tree"
cd "$tmp/tree" || exit

builds_and_installs_the_module()
{
	make -s
	make -s modules_install DESTDIR="$tmp/root" CONFIG_MODULE_SIG_ALL=
	ls "$tmp"/root/lib/modules/*/*/peemuperf.ko
}

packs_tests_that_pass()
{
	tests/run --install "$tmp/kit"
	run "$TOP/scripts/vm" a53 --icount --add "$tmp/kit" -- \
		'rm /usr/bin/peemu /lib/libpeemu*; env -i PATH=/bin kit/run'
	assert_status 0
	assert_match "$out" '^programs: [1-9][0-9]* passed, 0 failed'
}

cleans_up()
{
	make -s clean
	assert_eq "$(find . -type f -newer "$tmp/start")" ""
}

touch "$tmp/start"
check_each builds_and_installs_the_module packs_tests_that_pass cleans_up
finish
