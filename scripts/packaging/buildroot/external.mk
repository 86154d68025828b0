# SPDX-License-Identifier: GPL-2.0
include $(BR2_EXTERNAL_PEEMUPERF_PATH)/peemuperf/peemuperf.mk
