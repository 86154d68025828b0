# SPDX-License-Identifier: GPL-2.0
# OpenCSD and Capstone are loaded on demand.
REPORT_LIBS += -linih
