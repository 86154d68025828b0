# SPDX-License-Identifier: GPL-2.0
# Gives any board a DDR PMU, whose driver starts on the CPU that goes offline.
# shellcheck shell=sh
if [ ! -d /sys/module/ddr_sim ]; then
	insmod ./ddr-sim.ko && echo 'imx8_ddr0 1' >/sys/module/ddr_sim/parameters/pmu
fi
