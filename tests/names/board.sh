#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs on a board: makes a recording in /out for each argument. boards.py reads them.
# shellcheck disable=SC2016 # for inner shells
set -e
cpu1=/sys/devices/system/cpu/cpu1/online

record()
{
	peemu record -I 1ms -o "/out/$name.rec" "$@" 2>"/out/$name.err"
}

before()
{
	./first sleep 300 spin 100 &
	sleep 0.1
	record -a -- sleep 0.5
	wait
}

changes()
{
	record -- ./first spin 100 fork - spin 100 exec ./second spin 100 \
		exec ./loader plugin ./one.so plugin ./two.so
}

# cp keeps the inode.
rebuilt()
{
	cp first program
	record -- sh -c './program spin 100; cp second program; ./program spin 100'
}

container()
{
	mkdir -p /box
	record -- unshare -mpf sh -c 'mount -t tmpfs none /box; mkdir /box/tmp
		cp first /box/boxed; exec chroot /box /boxed spin 100 jit boxed_jit'
}

jit()
{
	record -- ./first jit 'Hot.loop(int) <b>'
}

bad_maps()
{
	echo '0 ffffffff stolen' >/tmp/other
	record -- sh -c 'for make in "mkfifo" "ln -s /tmp/other" "mkdir"; do
		sh -c "$make /tmp/perf-\$\$.map; exec ./first jit -"; done'
}

vdso()
{
	record -I 100us -- ./loader vdso -
}

vdso32()
{
	record -I 100us -- ./narrow vdso - spin 10
}

# The second module is the same code under another name, and gets the same addresses.
modules()
{
	sed s/meddle/muddle/g meddle.ko >muddle.ko
	record -g -- sh -c 'for module in meddle muddle; do
		insmod $module.ko; sleep 0.01
		for n in 1 2 3; do
			for n in $(seq 50); do echo 1500 >/sys/module/$module/parameters/stall_us; done
			sleep 1.1
		done
		rmmod $module; sleep 1.1; done'
}

killed()
{
	peemu record -I 1ms -o /out/killed.rec 2>/dev/null &
	sleep 0.2
	./first spin 100
	sleep 2.5
	kill -9 $!
	wait
}

# While the recorder is stopped, perf's ring overflows.
lost()
{
	record -- sh -c 'sleep 0.1; kill -STOP $PPID; ./first many 400
		exec ./first spin 100 exec ./second spin 100 sleep 2000' &
	sleep 1.5
	killall -CONT peemu
	wait
}

hotplug()
{
	echo 0 >$cpu1
	record -- sh -c "echo 1 >$cpu1; taskset 2 ./first spin 100 sleep 2500
		echo 0 >$cpu1; echo 1 >$cpu1; sleep 2.5; taskset 2 ./second spin 100"
}

storm()
{
	record -I 10ms -- sh -c './first many 5000 spin 500; cat /proc/$PPID/status' >/out/storm.status
}

crowded()
{
	record -- ./first map 6000 spin 100
}

history()
{
	rmmod peemuperf
	insmod peemuperf.ko evdelay=1ms
	./first spin 100 exec ./second spin 100 sleep 9000 &
	sleep 0.4
	./loader plugin ./one.so
	peemu capture -o /out/history.rec 2>/dev/null
	kill $!
	rmmod peemuperf
	insmod peemuperf.ko
}

frames()
{
	record -g -- ./frameless plugin ./one.so
	name=frames_later record -g -- sh -c './first spin 10; ./frameless sleep 50 plugin ./one.so'
	# With much on the stack, a copy of it shows in the size of the recording.
	name=frames_kept record -g -- ./large plugin ./one.so
	(
		export LD_PRELOAD=./stub.so
		name=frames_stub record -g -- ./large plugin ./one.so
	)
	name=frames_dwarf record --call-graph dwarf -- ./large plugin ./one.so
	name=frames_fp record --call-graph fp -- ./frameless plugin ./one.so
}

no_module()
{
	rmmod peemuperf
	record -g -- sh -c './first spin 300; ./loader plugin ./one.so
		dd if=/dev/zero of=/dev/null bs=4k count=20000'
	name=no_module_plain record -- ./first spin 100
	# Its three functions take 50%, 30% and 20% of each millisecond.
	name=no_module_rounds record -- ./rounds rounds 1000 2000
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	chmod 777 /out
	[ "$PEEMU_BOARD" != a8 ] || echo 1 >/proc/sys/kernel/perf_event_paranoid
	su user -c 'peemu record -g -o /out/no_module_user.rec -- ./first spin 100 \
		exec ./loader plugin ./one.so' 2>/out/no_module_user.err
	insmod peemuperf.ko
}

polled()
{
	record -- ./first spin 400 exec ./second spin 400
}

insmod peemuperf.ko
for name; do
	$name || { cat /out/*.err && exit 1; }
done
