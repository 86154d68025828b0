# SPDX-License-Identifier: GPL-2.0
# What a file in scripts/boards may say, and how that board is booted.
#
#   arch=      the kernel's Debian architecture
#   userland=  that of the programs, where it differs
#   machine=, cpu=, cpus=, memory=   for QEMU
#   console=   the serial port
#   dtb=       one of the kernel's device trees; QEMU's own if unset
#   append=    more for the kernel command line
#   load_high=1    keep the kernel clear of the start of RAM
#   always_boot=1  for a machine that QEMU cannot resume
#
# shellcheck shell=sh disable=SC2034,SC2154

userland='' cpu='' cpus=1 dtb='' append='' fragments='' boot_commands=''

# extend BOARD: starts from another board.
extend()
{
	[ -f "$top/scripts/boards/$1" ] ||
		usage_error "no board '$1'; there are: $(cd "$top/scripts/boards" && echo *)"
	# shellcheck disable=SC1090
	. "$top/scripts/boards/$1"
}

# dts: standard input is appended to the source of the device tree.
dts()
{
	fragments="$fragments
$(cat)"
}

# at_boot COMMAND...: runs before the user's command, beside the modules.
at_boot()
{
	boot_commands="$boot_commands
$*"
}

# Becomes QEMU. A resumed board needs the very devices of the saved one.
exec_qemu()
{
	exec timeout --foreground -k 5 "$timeout" \
		"$cache/qemu/bin/qemu-system-aarch64" -nodefaults -display none \
		-nic none -audio none \
		-M "$machine" ${cpu:+-cpu "$cpu"} -smp "$cpus" -m "$memory" \
		${icount:+-icount shift=0,sleep=off} -no-reboot \
		-semihosting-config enable=on,userspace=on \
		-global migration.mapped-ram=on "$@"
}

exec_board()
{
	# With icount the CPUs take turns, which end at a timer or a yield. A
	# 32-bit kernel spins without yielding, so give it a timer: a packet
	# buffer on an empty network has one.
	if [ -n "$icount" ] && [ "$cpus" -gt 1 ] && [ "$kernel_arch" != arm64 ]; then
		set -- "$@" -netdev hubport,id=none,hubid=0 \
			-object filter-buffer,id=turns,netdev=none,interval=500
	fi
	exec_qemu -kernel "$image" -dtb "$saved/board.dtb" \
		-initrd "$saved/initramfs" -append "$command_line" "$@" 2>qemu.log
}

make_dtb()
{
	base=$dtb
	if [ -z "$dtb" ]; then
		base=qemu.dtb
		(quietly exec_qemu -M dumpdtb="$base")
	fi
	dtc -q -I dtb -O dts "$base" >board.dts
	printf '%s\n' "$fragments" >>board.dts
	dtc -q -o "$saved/board.dtb" board.dts
}

make_initramfs()
{
	mkdir root
	for part in $roots; do
		cp -a "$cache/$part/." root
	done
	cp "$top/scripts/guest/init" root
	(
		use_arch "$kernel_arch"
		[ "$karch" = arm64 ] || set -- -marm
		"$triplet-gcc" -O2 -static -s "$@" -o root/bin/hostio \
			"$top/scripts/guest/hostio.c"
	)
	(cd root && find . | cpio --quiet -o -H newc -R 0:0) >"$saved/initramfs"
	rm -r root
}

# Boots up to where init awaits its job, and saves the board in that state.
boot_and_save()
{
	mkfifo monitor.in monitor.out
	exec_board -serial file:console -monitor pipe:monitor &
	qemu=$!
	until [ -e ready ]; do
		if ! kill -0 "$qemu" 2>/dev/null || grep -qs 'Kernel panic' console; then
			fail_with_console "the board did not boot"
		fi
		sleep 0.05
	done
	cat monitor.out >monitor.log &
	printf '%s\n' 'migrate_set_parameter max-bandwidth 100G' \
		'migrate file:state' 'info migrate' quit >monitor.in
	wait
	qemu=
	grep -qi 'status:.*completed' monitor.log ||
		fail_with_console "QEMU cannot save the board"
	mv console "$saved/console"
	mv state "$saved/state.new"
	mv "$saved/state.new" "$saved/state"
}

# Sets $saved to a folder with the booted board, which is made on first use:
# a boot takes seconds, resuming a fraction of one.
need_saved_board()
{
	command_line="console=$console loglevel=5 oops=panic cryptomgr.notests $append"
	key=$({
		echo "$machine $cpu $cpus $memory $icount $dtb $command_line $fragments"
		# shellcheck disable=SC2086 # a list
		(cd "$cache" && stat -c '%n %Y' qemu $roots "$image" ${dtb:+"$dtb"})
		cat "$top"/scripts/guest/* "$top/scripts/lib/board.sh"
	} | md5sum | cut -c 1-12)
	saved=$cache/boards/$board-$key
	mkdir -p "$saved"
	exec 9>"$saved/lock"
	flock 9
	if [ ! -e "$saved/state" ]; then
		find "$cache/boards" -name lock -mtime +7 -printf '%h\0' | xargs -0r rm -r
		make_dtb
		make_initramfs
		boot_and_save
	fi
	exec 9>&-
}
