# SPDX-License-Identifier: GPL-2.0
# Prepares a kernel for scripts/setup. The result holds "image", "dtbs/",
# "build/" for modules, and "make", which runs kbuild with the right compiler.
# shellcheck shell=sh disable=SC2154

# write_make COMMAND...: COMMAND is make, with any wrapper and variables.
write_make()
{
	write_script "$new/make" "$@" "-C '$cache/$part/build'" \
		"ARCH=$karch CROSS_COMPILE=$triplet-"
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

# fetch_debian_kernel SUITE [FLAVOUR_PREFIX]
fetch_debian_kernel()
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
	kbuild=$(apt_depends "$headers" '^linux-kbuild-')
	unpack_image "$image"
	apt_unpack "$new" "$headers" "$common"
	apt_use "$1" "$(dpkg --print-architecture)"
	apt_unpack "$new" "$kbuild"
	relocate_headers
	write_make make "CC=$triplet-gcc"
}

fetch_kernel()
{
	name=${part#kernel-}
	case ${name%-*} in
	5.10) fetch_debian_kernel bullseye ;;
	6.1) fetch_debian_kernel bookworm ;;
	rt) fetch_debian_kernel bookworm rt- ;;
	6.12) fetch_debian_kernel bookworm-backports ;;
	*) usage_error "no kernel '${name%-*}'" ;;
	esac
}
