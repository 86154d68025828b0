#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
. ./lib.sh

# works NAME BOARD COMMAND REGEX: on a board that has lost its libraries.
works()
{
	program=$TOP/build/static/$1/peemu
	run "$TOP/scripts/vm" "$2" --icount --add "$program" -- "rm -r /lib && $3"
	assert_status 0
	assert_match "$out" "$4"
}

is_small()
{
	assert_range "$(wc -c <"$TOP/build/static/$1/peemu")" 1 399999 size
}

# musl's getopt leaves optind past the end of argv, where glibc's does not.
refuses_an_option_without_its_value()
{
	# shellcheck disable=SC2016 # for the board's shell
	run "$TOP/scripts/vm" a8 --add "$TOP/build/static/armhf/peemu" -- \
		'for option in -I -AI --interval; do env -i ./peemu stat $option; echo $?; done'
	assert_eq "$(echo "$out" | xargs)" "2 2 2"
	assert_eq "$(echo "$err" | awk '/needs a value/ { print $3 }' | xargs)" "-I -I --interval"
}

# converts_as_glibc_does ARCH TRIPLET BOARD
converts_as_glibc_does()
{
	libc=$PEEMU_CACHE/libc-$1
	gcc -O2 -o "$tmp/with-glibc" conversions.c
	"$2-gcc" -O2 -nostdinc -isystem "$libc/include" -static -no-pie \
		-B "$libc/lib" -L "$libc/lib" -o "$tmp/with-musl" conversions.c
	run "$TOP/scripts/vm" "$3" --add "$tmp/with-musl" -- ./with-musl
	assert_status 0
	assert_eq "$out" "$("$tmp/with-glibc")"
}

stat='insmod peemuperf.ko && ./peemu stat -n 1 --format json'
check builds make -s -C "$TOP" static
for name in arm64 armhf armv6; do
	check "$name is under 400 KB" is_small "$name"
done
check arm64 works arm64 a53 "$stat" '"cycles": ?[1-9]'
check armhf works armhf a8 "$stat" '"cycles": ?[1-9]'
check "armv6 on an ARM1176" works armv6 arm1176 './peemu list' ARM1176
check "armv6 counts" works armv6 a8 "$stat" '"cycles": ?[1-9]'
check "arm64 converts as glibc does" converts_as_glibc_does arm64 aarch64-linux-gnu a53
check "armv6 converts as glibc does" converts_as_glibc_does armel arm-linux-gnueabi arm1176
check_each refuses_an_option_without_its_value
finish
