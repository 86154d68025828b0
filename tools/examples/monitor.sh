#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# usage: monitor.sh [SECONDS] - /proc/peemuperf as a table, with BusyBox alone.
# The PMU columns cover one evdelay; the EMIF columns are running totals.
[ -r /proc/peemuperf ] || { echo "first run: insmod peemuperf.ko" >&2 && exit 1; }
awk -F '= *' '{ printf "%16s", $1 } END { print "" }' /proc/peemuperf
while awk -F '= *' '{ printf "%16s", $2 } END { print "" }' /proc/peemuperf; do
	sleep "${1:-1}" || exit
done
exit 1
