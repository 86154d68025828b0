# SPDX-License-Identifier: GPL-2.0
$(O)/recording: $(FUZZ)/lib/recording.o $(FUZZ)/lib/recording-guards.o $(REPORT) \
	| $(O)/library.so
$(O)/recording: LDLIBS += $(REPORT_LIBS) \
	-Wl,--wrap=pool_zalloc,--wrap=parts_check,--wrap=parts_each
$(FUZZ)/lib/recording.o: override CPPFLAGS += -DLIBRARY='"$(O)/library.so"'

# A binary for the recordings to name.
$(O)/library.so:
	@mkdir -p $(@D)
	echo 'void _ZN1a1bEv(void) {} void c(void) {}' | gcc -xc - -o $@ -shared \
		-nostdlib -Wl,--build-id=0x01020304,-Ttext=0x1000
