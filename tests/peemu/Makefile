# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := usage.sh files.sh stat.sh set.sh record.sh smp.sh outfile.sh \
	outfile-root.sh memory.sh record-threads.sh stat-threads.sh stat-forks.sh
TEST_PROGS += no-module.sh no-module-smp.sh no-module-no-driver.sh \
	no-module-lost.sh no-module-dead.sh
TEST_PROGS += stat-terminal.sh
TEST_GEN_PROGS := text_test rows_test top_test no-module-top_test
TEST_FILES := helpers.sh no-module-helpers.sh beside-perf.sh make-files.sh make-threads.sh $(TOP)/tools/examples/monitor.sh
TEST_PROGS += rotation.sh rotation-smp.sh rotation-report.sh
TEST_GEN_PROGS += turns_test
TEST_FILES += make-rotation.sh
ifneq ($(TARGET),host)
TEST_GEN_FILES += bursts
TEST_GEN_FILES += work no-module-spin on-terminal
endif

include ../harness/common.mk

$(OUTPUT)/text_test $(OUTPUT)/rows_test: $(TOOLS)/libcommon.a
$(OUTPUT)/turns_test: $(TOOLS)/libcommon.a
$(OUTPUT)/no-module-spin: $(TOOLS)/libpeemu.a
