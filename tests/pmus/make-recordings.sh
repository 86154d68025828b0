#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs on a board, for recorded.sh.
set -e

speed=/sys/module/uncore_sim/parameters/speed
mark=/proc/driver/peemuperf/mark
events=l2c_310/drreq/,vendor/read-bytes/

insmod uncore-sim.ko
peemu record -o /out/perf.rec -e "$events" -- sleep 0.5
peemu record -o /out/calls.rec --functions -e "$events" -- sleep 0.5

insmod peemuperf.ko evlist=instructions
peemu record -o /out/phases.rec -e "$events" -- sh -c \
	"sleep 0.5; echo 4 >$speed; echo fast >$mark; sleep 0.5" 2>/out/totals
