# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := params.sh counts.sh clocks.sh wraps.sh beside-perf.sh access.sh \
	      history.sh trigger.sh hotplug.sh sleep.sh direct.sh quirks.sh \
	      hot-path.py small.sh held.sh memory.sh holes.sh culprit.sh \
	      core.sh
TEST_GEN_PROGS := proc_test device_test threads_test profile_test rotation_test \
		  streams_test
TEST_FILES := module.sh ../harness/tap.py
ifneq ($(TARGET),host)
TEST_GEN_FILES := spin hog
endif

include ../harness/common.mk
include ../harness/shim/shim.mk

$(OUTPUT)/streams_test: streams_test.c $(SHIM_SOURCES) $(SHIM_HEADERS) $(LOCAL_HDRS) \
		$(wildcard ../harness/shim/*.h)
	$(CC) $(CFLAGS) $(CPPFLAGS) $(SHIM_FLAGS) -O0 -fsanitize=address,undefined \
		-fno-sanitize-recover=all -o $@ $(filter %.c,$^)

$(OUTPUT)/threads_test: $(TOOLS)/libcommon.a
