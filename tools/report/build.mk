# SPDX-License-Identifier: GPL-2.0

all: $(O)/peemu-report

REPORT_LIBS := -ldw -lelf -liberty -lz -lm -ldl -pthread
-include $(wildcard report/*/*.mk)

$(O)/peemu-report: $(call objects,report report/* report/*/*) $(O)/libcommon.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(O)/libcommon.a \
		$(REPORT_LIBS) $(LDLIBS)

REPORT_HEADERS := capstone/capstone.h elfutils/libdwfl.h libiberty/demangle.h \
	opencsd/c_api/opencsd_c_api.h xlsxwriter.h

$(call objects,report report/* report/*/*): | $(O)/report-headers.i

$(O)/report-headers.i:
	@mkdir -p $(@D)
	@$(CC) $(CPPFLAGS) $(addprefix -include ,$(REPORT_HEADERS)) -E -o $@ -xc /dev/null || { \
		echo "peemu-report needs Capstone, elfutils, libiberty, dygraphs, OpenCSD and" \
		     "libxlsxwriter. On Debian: apt-get install libcapstone-dev libdw-dev" \
		     "libiberty-dev libjs-dygraphs libopencsd-dev libxlsxwriter-dev"; false; } >&2
