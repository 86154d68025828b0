#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every board test relies on scripts/vm to tell the truth.
. ./lib.sh

vm()
{
	run "$TOP/scripts/vm" a53 --icount --cpus 1 "$@"
}

passes_on_output_and_status()
{
	vm -- 'echo "<3>noise" >/dev/kmsg; echo a; echo b >&2; sleep 9999 & exit 7'
	assert_status 7
	assert_eq "$out" a
	assert_match "$err" '^b$'
	assert_empty_or_no_match "$err" noise
}

moves_files_both_ways()
{
	head -c 3000000 /dev/urandom >"$tmp/a file"
	vm --add "$tmp/a file" --out "$tmp/out" -- 'su user -c "cp a?file /out"'
	assert_status 0
	cmp "$tmp/a file" "$tmp/out/a file"
}

fails_on_a_panic()
{
	vm -- 'echo c >/proc/sysrq-trigger'
	assert_status 125
	assert_match "$err" 'Kernel panic'
}

fails_on_a_report_that_the_kernel_survives()
{
	vm -- 'echo "<3>BUG: made up" >/dev/kmsg'
	assert_status 125
	assert_match "$err" 'BUG: made up'
}

fails_on_a_time_out()
{
	vm --timeout 2 -- 'while :; do :; done'
	assert_status 125
	assert_match "$err" 'no end after 2 s'
}

names_what_it_does_not_know()
{
	run "$TOP/scripts/vm" a54
	assert_status 2
	assert_match "$err" "no board 'a54'.* a53"
	vm --kernel 2.6 -- true
	assert_status 2
	assert_match "$err" "no kernel '2.6'"
}

# make_tree [OPTION]...: stands for a tree that a user has built. It has the image and
# the headers of the default kernel, and lacks those options.
make_tree()
{
	tree=$TOP/build/tests/user-tree
	kernel=$PEEMU_CACHE/kernel-6.1-arm64
	"$TOP/scripts/setup" kernel-6.1-arm64
	mkdir -p "$tree/arch/arm64/boot"
	for option in NONE "$@"; do
		echo "CONFIG_$option=y"
	done | grep -vxFf - "$kernel/build/.config" >"$tree/.config"
	ln -sf "$kernel/image" "$tree/arch/arm64/boot/Image"
	ln -sf "$kernel/build/Module.symvers" "$tree"
	# It builds nothing, and gives the modules that are built for that kernel anyway.
	printf 'modules:\n\tcp %s $(M)\n' \
		"$TOP/build/module/6.1-arm64/ko/peemuperf.ko" >"$tree/Makefile"
}

boots_a_users_tree_with_the_module_that_it_builds()
{
	vm -- true
	make_tree
	cd "$tree/.."
	vm --kernel user-tree -- 'insmod peemuperf.ko && ls *.ko'
	assert_status 0
	assert_eq "$out" peemuperf.ko
	# A tree that has been built again must build the module again.
	printf 'modules:\n\t@echo rebuilt; false\n' >"$tree/Makefile"
	touch "$tree/.config"
	vm --kernel "$tree" -- true
	assert_status 1
	assert_match "$err" '^rebuilt'
}

says_what_a_tree_lacks()
{
	vm --kernel "$tmp" -- true
	assert_match "$err" 'has no .config'
	make_tree DEVTMPFS MODULE_UNLOAD
	vm --kernel "$tree" -- true
	assert_match "$err" 'needs CONFIG_DEVTMPFS=y CONFIG_MODULE_UNLOAD=y$'
	make_tree SERIAL_AMBA_PL011_CONSOLE
	vm --kernel "$tree" -- true
	assert_match "$err" 'a53 needs CONFIG_SERIAL_AMBA_PL011_CONSOLE=y'
	make_tree
	run "$TOP/scripts/vm" a15 --kernel "$tree" -- true
	assert_match "$err" 'a15 needs a kernel for arm, and .* is for arm64'
	rm "$tree/arch/arm64/boot/Image"
	vm --kernel "$tree" -- true
	assert_status 1
	assert_match "$err" "not built; run 'make Image modules'"
}

runs_on_a_tree_only_the_boards_that_it_is_for()
{
	make_tree
	run "$TOP/tests/run" --kernel "$tree" --list module
	assert_match "$out" "^module:a53 .*--kernel $(realpath "$tree"):"
	assert_no_match "$out" '^module:(a8|a15|host)'
	assert_match "$err" 'is not for these boards:.* a15 '
}

check_each passes_on_output_and_status moves_files_both_ways fails_on_a_panic \
	fails_on_a_report_that_the_kernel_survives fails_on_a_time_out \
	names_what_it_does_not_know boots_a_users_tree_with_the_module_that_it_builds \
	says_what_a_tree_lacks runs_on_a_tree_only_the_boards_that_it_is_for
finish
