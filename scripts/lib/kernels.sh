# SPDX-License-Identifier: GPL-2.0
# Prepares a kernel for scripts/setup. The result holds "image", "dtbs/",
# "build/" for modules, and "make", which runs kbuild with the right compiler.
# shellcheck shell=sh disable=SC2154

# write_make COMMAND...: COMMAND is make, with any wrapper and variables.
# BTF would need pahole, and nothing here reads it.
write_make()
{
	write_script "$new/make" "$@" "-C '$cache/$part/build'" \
		"ARCH=$karch CROSS_COMPILE=$triplet-" CONFIG_DEBUG_INFO_BTF_MODULES=
}

# unpack_image PACKAGE...: keeps the image and the boards' device trees.
unpack_image()
{
	apt_unpack "$new/.image" "$@"
	find "$new/.image" -type f -name 'vmlinuz*' -exec mv {} "$new/image" \;
	mkdir "$new/dtbs"
	find "$new/.image" -type f -name '*.dtb' -exec mv -f -t "$new/dtbs" {} +
	rm -r "$new/.image"
}

# Debian's headers refer to /usr/src, where they are not.
relocate_headers()
{
	for headers in "$new"/usr/src/linux-headers-*; do
		[ -e "$headers/.config" ] || continue
		sed -i "s|/usr/src/|$cache/$part/usr/src/|" "$headers/Makefile"
		ln -s "${headers#"$new"/}" "$new/build"
	done
}

# unpack_kernel SUITE [FLAVOUR_PREFIX]: leaves apt on the host's architecture,
# and in $for_host the packages that the headers need there.
unpack_kernel()
{
	case $arch in
	arm64) flavour=${2-}arm64 ;;
	armhf) flavour=${2-}armmp ;;
	armel) flavour=${2-}rpi ;;
	esac
	apt_use "$1" "$arch"
	image=$(apt_depends "linux-image-$flavour" '^linux-image-[0-9]')
	headers=$(apt_depends "linux-headers-$flavour" '^linux-headers-[0-9]')
	common=$(apt_depends "$headers" '^linux-headers-.*-common')
	for_host=$(apt_depends "$headers" '^linux-kbuild-')
	if [ "$1" = sid ]; then
		image=$(apt_depends "$image" '^linux-(base|binary)-[0-9]')
		compiler=$(apt_depends "$headers" '^gcc-[0-9]+-for-host')
		for_host="$for_host ${compiler%for-host}$triplet"
	fi
	# shellcheck disable=SC2086 # a list
	unpack_image $image
	apt_unpack "$new" "$headers" "$common"
	relocate_headers
	apt_use "$1" "$(dpkg --print-architecture)"
}

fetch_stable_kernel()
{
	unpack_kernel "$@"
	apt_unpack "$new" "$for_host"
	write_make make "CC=$triplet-gcc"
}

# Its kbuild and compiler need sid's libraries, so its "make" runs with sid's
# /usr in place of the host's, in a mount namespace of its own.
fetch_newest_kernel()
{
	unpack_kernel sid
	# shellcheck disable=SC2086 # a list
	closure=$(apt_closure $for_host coreutils dash diffutils findutils grep \
		make mawk sed)
	# shellcheck disable=SC2086 # a list
	apt_unpack "$new" $closure
	ln -s mawk "$new/usr/bin/awk"
	write_make unshare -rm sh -c \
		"'mount --bind \"\$0\" /usr && exec /usr/bin/make \"\$@\"'" \
		"'$cache/$part/usr'"
}

# build_kernel NAME ARCH IMAGE MINUTES
# Built among links to the source: with no absolute path in it, the tree can be
# moved into place, and copied for the test of a built-in module.
build_kernel()
{
	[ "$arch" = "$2" ] || die "the $1 kernel is for $2 boards only"
	need source
	say "building the $1 kernel takes about $4 minutes of CPU time"
	cp -al "$cache/source" "$new/build"
	cd "$new/build" || exit
	cat "$top/scripts/kernels/common.config" "$top/scripts/kernels/$1.config" >"$new/wanted"
	image=$3
	unset MAKEFLAGS
	set -- quietly nice make ARCH="$karch" CROSS_COMPILE="$triplet-"
	"$@" tinyconfig
	quietly scripts/kconfig/merge_config.sh -m .config "$new/wanted"
	"$@" olddefconfig
	! grep ^CONFIG "$new/wanted" | grep -vxFf .config ||
		die "the kernel did not take these options"
	"$@" -j "$(nproc)" "$image" modules
	cp "arch/$karch/boot/$image" "$new/image"
	write_make make
}

fetch_kernel()
{
	name=${part#kernel-}
	case ${name%-*} in
	5.10) fetch_stable_kernel bullseye ;;
	6.1) fetch_stable_kernel bookworm ;;
	rt) fetch_stable_kernel bookworm rt- ;;
	6.12) fetch_stable_kernel bookworm-backports ;;
	newest) fetch_newest_kernel ;;
	debug) build_kernel debug arm64 Image 10 ;;
	small) build_kernel small armhf zImage 3 ;;
	*) usage_error "no kernel '${name%-*}'" ;;
	esac
}
