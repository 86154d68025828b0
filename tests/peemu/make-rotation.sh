#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs on a8-emif, for rotation-report.sh.
set -e

ten=r8,r8,r11,r0,r8,r11,r8,r0,r11,r8
mark=/proc/driver/peemuperf/mark
insmod peemuperf.ko

peemu record -e $ten,ddr -o /out/phases -- sh -c \
	"echo busy >$mark; ./work threads 400 800; echo quiet >$mark; sleep 0.9" 2>/out/totals
for run in 100 100b 200; do
	peemu record -e $ten -o /out/bursts-$run -- ./bursts "${run%b}" 2000 15000 random
done
peemu record -e $ten -o /out/short -- true
peemu record -e $ten -I 1ms --buffer 16K --duration 3 -o - | { sleep 2 && cat >/out/lost; }
peemu record -e $ten -I 100ms --duration 0.5 -o /out/slow
