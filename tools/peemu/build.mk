# SPDX-License-Identifier: GPL-2.0

board: $(O)/peemu

$(O)/peemu: $(call objects,peemu peemu/* peemu/*/*) $(O)/libcommon.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)
