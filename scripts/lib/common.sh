# SPDX-License-Identifier: GPL-2.0
# Shared by the scripts. The caller sets $top, the root of the source tree.
# shellcheck shell=sh disable=SC2034,SC2154

cache=${XDG_CACHE_HOME:-$HOME/.cache}/peemuperf

say()
{
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die()
{
	say "$@"
	exit 1
}

usage_error()
{
	say "$@" "(see $0 --help)"
	exit 2
}

# The help text is the comment that follows a script's SPDX line.
show_help()
{
	sed -n '3,/^$/s/^# \{0,1\}//p' "$0"
}

# Runs a command, and shows its output only if it fails.
quietly()
{
	quiet_output=$("$@" 2>&1) && return
	printf '%s\n' "$quiet_output" >&2
	return 1
}

# need PART...: each part is then in $cache/PART.
need()
{
	for needed; do
		[ -d "$cache/$needed" ] || "$top/scripts/setup" "$needed" || exit
	done
}

# Sets the toolchain prefix, its flags and the kernel's name for a Debian
# architecture. armel serves ARMv6, whose 64-bit atomics its default lacks.
use_arch()
{
	arch_flags=
	case $1 in
	arm64) triplet=aarch64-linux-gnu karch=arm64 ;;
	armhf) triplet=arm-linux-gnueabihf karch=arm ;;
	armel) triplet=arm-linux-gnueabi karch=arm arch_flags=-march=armv6k ;;
	*) die "no architecture '$1'; there are arm64, armhf and armel" ;;
	esac
	arch=$1
}
