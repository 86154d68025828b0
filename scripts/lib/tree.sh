# SPDX-License-Identifier: GPL-2.0
# A kernel tree that the user has built, in place of a kernel of scripts/setup.
# shellcheck shell=sh disable=SC2034,SC2154

# What scripts/guest/init and the module cannot do without.
needed_options='BINFMT_ELF BINFMT_SCRIPT BLK_DEV_INITRD DEVTMPFS MODULES MODULE_UNLOAD
PROC_FS SYSFS'

# is_tree VALUE: whether this value of --kernel is a folder, and not a name.
is_tree()
{
	case $1 in
	*/* | . | ..) ;;
	*) [ -f "$1/.config" ] ;;
	esac
}

tree_has()
{
	grep -qx "CONFIG_$1=y" "$tree/.config"
}

# tree_lacks OPTION...: prints those that are not built in.
tree_lacks()
{
	for name; do
		tree_has "$name" || printf ' CONFIG_%s=y' "$name"
	done
}

# open_tree DIR: sets $tree, $tree_arch and $tree_image, or says what is wrong.
open_tree()
{
	[ -f "$1/.config" ] ||
		usage_error "'$1' has no .config; name the folder in which the kernel was built"
	tree=$(realpath -- "$1")
	case $tree in
	*[!-+.,/@_[:alnum:]]*)
		die "kbuild cannot take a path such as '$tree'; move the tree to a plain one"
		;;
	esac
	if tree_has ARM64; then
		tree_arch=arm64 tree_image=$tree/arch/arm64/boot/Image
	elif tree_has ARM; then
		tree_arch=arm tree_image=$tree/arch/arm/boot/zImage
	else
		die "$tree is no kernel for arm or arm64"
	fi
	# shellcheck disable=SC2086 # a list
	lacking=$(tree_lacks $needed_options)
	[ -z "$lacking" ] || die "$tree needs$lacking"
	if [ ! -f "$tree_image" ] || [ ! -f "$tree/Module.symvers" ]; then
		die "$tree is not built; run 'make ${tree_image##*/} modules' there"
	fi
}

# Dies unless the tree is for this board. Sets $tree_dtb.
check_tree_fits()
{
	use_arch "$kernel_arch"
	[ "$karch" = "$tree_arch" ] ||
		die "$board needs a kernel for $karch, and $tree is for $tree_arch"
	tree_dtb=
	if [ -n "$dtb" ]; then
		tree_dtb=$(find "$tree/arch/$karch/boot" -name "$dtb" -print -quit)
		[ -n "$tree_dtb" ] || die "$board needs $dtb, which is not built in $tree"
	fi
	case $console in
	ttyAMA*) lacking=$(tree_lacks SERIAL_AMBA_PL011_CONSOLE) ;;
	*) lacking=$(tree_lacks SERIAL_8250_CONSOLE) ;;
	esac
	[ -z "$lacking" ] || die "$board needs$lacking in $tree"
}

# A new "make" has the modules built again, so it is replaced only when the tree or
# the compiler has changed. Warnings are no errors, since old headers cause many.
write_tree_make()
{
	cat >"$kernel_dir/make.new" <<-END
		#!/bin/sh
		# $(stat -c %y "$tree/.config" "$tree/Module.symvers" "$tree_image" | xargs)
		exec make -C $tree ARCH=$karch CROSS_COMPILE='${CROSS_COMPILE:-$triplet-}' "\$@" KCFLAGS=
	END
	chmod +x "$kernel_dir/make.new"
	cmp -s "$kernel_dir/make.new" "$kernel_dir/make" ||
		mv "$kernel_dir/make.new" "$kernel_dir/make"
}

# Sets $kernel_dir to a folder whose "make" is like those of scripts/setup.
prepare_tree()
{
	kernel_dir=$top/build/trees/kernel-${tree##*/}-$(echo "$tree" | md5sum | cut -c 1-8)
	locked "$kernel_dir" write_tree_make
}
