# SPDX-License-Identifier: GPL-2.0
$(O)/unwind: $(call objects,report/unwind) \
	$(patsubst %,$(O)/obj/report/util/%.o,alloc capstone map progress) $(O)/libcommon.a
$(O)/unwind: LDLIBS += -ldw -lelf
# The stand-ins for the symbols need few of their arguments.
$(FUZZ)/unwind.o: override CFLAGS += -Wno-unused-parameter
