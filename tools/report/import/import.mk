# SPDX-License-Identifier: GPL-2.0
REPORT_LIBS += -lopencsd_c_api -linih
