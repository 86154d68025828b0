# SPDX-License-Identifier: GPL-2.0
$(O)/ceiling: $(O)/libpeemu.a $(O)/libcommon.a
