#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# make install, and what it installs, from a staging folder.
. ./lib.sh

root="$tmp/staged root"
prefix=$root/opt/p
PATH=$prefix/bin:$PATH

installs()
{
	mkdir -p "$tmp/static/armhf"
	echo 'of another version' >"$tmp/static/armhf/peemu"
	(umask 077 && make -s -C "$TOP" install DESTDIR="$root" PREFIX=/opt/p STATIC_BUILD="$tmp/static")
	assert_eq "$(command -v peemu)" "$prefix/bin/peemu"
	assert_match "$(peemu --version)" '^peemu [0-9]+\.[0-9]+'
	assert_match "$(peemu report --help)" '^Usage: peemu report'
	assert_eq "$(find "$prefix" ! -perm -o+r)" "" "hidden from users"
}

each_command_has_a_man_page()
{
	for page in '' $(peemu --help | sed -n '/^  peemu /d; s/^  \([a-z]*\) .*/-\1/p'); do
		assert_match "$(cat "$prefix/share/man/man1/peemu$page.1")" '^\.TH '
	done
}

examples_build_through_pkg_config()
{
	ln -s "$root" "$tmp/root"
	export PKG_CONFIG_SYSROOT_DIR="$tmp/root"
	export PKG_CONFIG_LIBDIR="$tmp/root/opt/p/lib/pkgconfig"
	assert_eq "peemu $(pkg-config --modversion peemu)" "$(peemu --version)"
	for example in "$prefix"/share/doc/peemu/examples/*.c; do
		# shellcheck disable=SC2046 # flags
		gcc -o "$tmp/example" "$example" $(pkg-config --cflags --libs peemu)
		assert_match "$(LD_LIBRARY_PATH=$prefix/lib ldd "$tmp/example")" 'libpeemu.so.0 => .*/opt/p/'
	done
}

finds_its_preloaded_library()
{
	run peemu record --functions -o "$tmp/recording" -- sh -c 'cat /proc/$$/maps'
	assert_match "$out" '/opt/p/lib/peemu/libpeemu-preload.so'
}

# The board is a shell that only names its machine.
finds_the_static_programs_or_says_how_to_get_them()
{
	run env PEEMU_RSH="sh -c 'echo peemu-machine \$0; cat >/dev/null'" \
		peemu record --remote armv7l -o "$tmp/recording"
	assert_match "$err" '/opt/p/lib/peemu-static/armhf/peemu is not of this version'
	run env PEEMU_RSH="sh -c 'echo peemu-machine \$0; cat >/dev/null'" \
		peemu record --remote aarch64 -o "$tmp/recording"
	assert_match "$err" "no .*/peemu-static/arm64/peemu to send; run 'make static'"
}

# completed WORD...: what the last one becomes.
completed()
{
	bash -c '. "$0"; COMP_WORDS=(peemu "$@"); COMP_CWORD=$#
		_peemu peemu "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"' \
		"$prefix/share/bash-completion/completions/peemu" "$@"
}

completes()
{
	assert_eq "$(completed re)" "record report"
	assert_eq "$(completed stat --dur)" --duration
	assert_eq "$(completed stat --format c)" csv
	assert_eq "$(completed report x --view fu)" "function-mix functions"
	assert_eq "$(completed report x --format fl)" flame
	assert_eq "$(completed bench o)" offload
	assert_eq "$(completed bench memory --sa)" --save
	assert_eq "$(completed stat -- ls --dur)" ""
	assert_eq "$(completed record --rem)" --remote
	mkdir "$tmp/.ssh"
	echo 'Host lab-a lab-b lab-*' >"$tmp/.ssh/config"
	assert_eq "$(HOME=$tmp completed record --remote root@lab-)" "root@lab-a root@lab-b"
}

uninstalls_its_own_files_only()
{
	touch "$prefix/bin/other"
	make -s -C "$TOP" uninstall DESTDIR="$root" PREFIX=/opt/p
	assert_eq "$(find "$root" ! -type d -o -name '*peemu*')" "$prefix/bin/other"
}

says_what_the_module_needs()
{
	run make -s -C "$TOP" KDIR="$tmp/none"
	assert_status 2
	assert_match "$err" 'No kernel headers.*set KDIR'
}

says_what_the_reports_need()
{
	run make -s -C "$TOP/tools" O="$tmp/bare" CPPFLAGS=-nostdinc "$tmp/bare/peemu-report"
	assert_status 2
	assert_match "$err" 'apt-get install .*libdw-dev'
}

check_each installs each_command_has_a_man_page examples_build_through_pkg_config \
	finds_its_preloaded_library finds_the_static_programs_or_says_how_to_get_them \
	completes uninstalls_its_own_files_only \
	says_what_the_module_needs says_what_the_reports_need
finish
