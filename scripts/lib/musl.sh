# SPDX-License-Identifier: GPL-2.0
# The C library of "make static": musl, from Debian's source, built for size.
# Debian's own build would add 40 to 50 KB to peemu.
# shellcheck shell=sh disable=SC2154

# Prints the compiler's flags for small code on the current architecture.
size_flags()
{
	flags="-Os -fno-pie -fomit-frame-pointer $arch_flags"
	flags="$flags -fno-asynchronous-unwind-tables -fno-unwind-tables"
	# The tiny model takes an address in one instruction. It holds a program
	# of 1 MiB, with its variables; the linker refuses a larger one.
	[ "$arch" != arm64 ] || flags="$flags -mcmodel=tiny -mno-outline-atomics"
	echo "$flags"
}

# peemu matches wildcards in the C locale, where only ASCII has classes and
# cases. So fnmatch() does not need the 13 KB of tables for Unicode.
match_ascii_only()
{
	sed -i -E -e 's/\btow(upper|lower)\(/to\1(/' \
		-e 's/\bisw([a-z]+)\(wc\)/is\1(wc)/' \
		-e 's/^#include <wctype.h>/#include <ctype.h>\n&/' \
		src/regex/fnmatch.c src/ctype/iswctype.c
}

# musl converts numbers to text and back in a long double. On arm64 that takes
# 15 KB of software arithmetic, and peemu has no such number. So convert in a
# double, as musl does on 32-bit ARM. The arguments and results keep their types.
convert_in_double()
{
	sed -i -E -e '/va_arg|__floatscan\(|compiler_defines/!s/long double/double/g' \
		-e '/compiler_defines/d' -e 's/\bLDBL_/DBL_/g' -e 's/\.0L\b/.0/' \
		-e 's/\b(copysign|fabs|fmod|frexp|scalbn)l\(/\1(/g' \
		src/stdio/vfprintf.c src/internal/floatscan.c
}

# ARMv6's Thumb code is a quarter smaller, and slower. So what the recorder calls
# for each round of samples stays ARM code.
use_thumb()
{
	cat >>config.mak <<-END
		CFLAGS += -mthumb
		obj/src/string/%.o obj/src/thread/%.o obj/src/time/%.o: CFLAGS += -marm
	END
}

fetch_libc()
{
	need musl
	cp -R "$cache/musl" "$new/.build"
	(
		cd "$new/.build" || exit
		match_ascii_only
		[ "$arch" != arm64 ] || convert_in_double
		quietly ./configure --target="$triplet" --prefix="$new" --disable-shared \
			--disable-wrapper --enable-optimize=size CFLAGS="$(size_flags)" || exit
		[ "$arch" != armel ] || use_thumb
		quietly env -u MAKEFLAGS make -s -j "$(nproc)" install
	) || die "musl does not build for $arch"
	rm -r "$new/.build"
	for headers in linux asm asm-generic; do
		ln -s "/usr/$triplet/include/$headers" "$new/include"
	done
}
