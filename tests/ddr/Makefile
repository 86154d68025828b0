# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := emif.sh units.sh power.sh k3.sh uncore.sh migrate.sh trial.sh \
	      drivers.sh events.sh events-k3.sh masters.sh imx93.sh amlogic.sh ceiling.sh
TEST_FILES := ddr.sh

include ../harness/common.mk
