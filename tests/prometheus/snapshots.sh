#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs on a15-ddr: keeps what the inittab line writes, under BusyBox.
set -e

insmod peemuperf.ko evdelay=100 evlist=instructions emifcnt=1
sh -c "exec $(sed -n 's/^::respawn://p' peemu-metrics.inittab)" &
sleep 2
for n in 1 2 3; do
	sleep 5
	cp /run/node-exporter/peemu.prom /out/$n.prom
done
rmmod peemuperf
sleep 5
cp /run/node-exporter/peemu.prom /out/unloaded.prom
