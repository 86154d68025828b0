# SPDX-License-Identifier: GPL-2.0
# Shared by "make fuzz" and "make test". The caller sets $top, and $build, the
# folder for the harnesses.
# shellcheck shell=sh disable=SC2154

sources=$top/tests/fuzz
export ASAN_OPTIONS=allow_addr2line=1
export LSAN_OPTIONS=print_suppressions=0
export UBSAN_OPTIONS=allow_addr2line=1:print_stacktrace=1

all_harnesses()
{
	basename -s .c "$sources"/*.c
}

# build_harness NAME OPTIMIZE
build_harness()
{
	env -u MAKEFLAGS make -s -C "$top/tools" -f "$sources/lib/build.mk" \
		O="$build" OPTIMIZE="$2" "$build/$1"
}

# make_seeds NAME DIR: the script's seeds, and the inputs that once failed.
make_seeds()
{
	rm -rf "$2"
	mkdir -p "$2"
	[ ! -d "$sources/corpus/$1" ] || cp "$sources/corpus/$1"/* "$2"
	for script in "$sources/$1"-seeds.*; do
		[ ! -e "$script" ] || (cd "$2" && TOP=$top "$script") || return
	done
}

# run_harness NAME ARGUMENT...: in an empty folder, which it may write to.
run_harness()
(
	program=$build/$1
	shift
	# In memory, since some write files for each input.
	scratch=$(mktemp -d -p /dev/shm)
	trap 'rm -rf "$scratch"' EXIT
	trap 'exit 130' INT TERM
	cd "$scratch" || exit
	/usr/bin/time -f 'stat::cpu_seconds: %U %S' "$program" -timeout=20 \
		-rss_limit_mb=1024 -close_fd_mask=3 "$@" </dev/null
)
