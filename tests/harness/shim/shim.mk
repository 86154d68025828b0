# SPDX-License-Identifier: GPL-2.0
# Builds the module's logic for the host: compile $(SHIM_SOURCES) with
# $(SHIM_FLAGS), once $(SHIM_HEADERS) are made.

SHIM_SOURCES := $(filter-out %/uncore.c %/uncore-plan.c %/trial.c,$(wildcard $(addprefix $(TOP)/, \
	tests/harness/shim/*.c tools/common/events/*.c tools/common/util/parse.c \
	module/params.c module/text.c module/core/*.c module/stream/*.c module/ddr/*.c \
	module/ui/log.c module/ui/period.c module/ui/reader.c)))
# The second line is as in kbuild.
SHIM_FLAGS := -D_GNU_SOURCE= -I$(TOP) -I$(OUTPUT)/shim -include $(TOP)/tests/harness/shim/kernel.h \
	-I$(TOP)/module -funsigned-char -fno-strict-aliasing -Wno-pointer-sign
SHIM_HEADERS := $(addprefix $(OUTPUT)/shim/,$(filter-out linux/types.h,$(sort \
	$(shell sed -n 's/^\#include <\(\(linux\|asm\)\/.*\)>/\1/p' \
		$(SHIM_SOURCES) $(TOP)/module/*.h $(TOP)/module/*/*.h))))

$(SHIM_HEADERS):
	mkdir -p $(@D)
	: >$@
