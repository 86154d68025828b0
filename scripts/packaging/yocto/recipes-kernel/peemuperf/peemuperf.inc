# SPDX-License-Identifier: GPL-2.0

LICENSE = "GPL-2.0-only & MIT"
LIC_FILES_CHKSUM = "file://COPYING;md5=eb0a1192855dc995b1f43d7cb72d033a"
SRC_URI = "git://${@os.path.realpath(d.getVar('PEEMUPERF_REPOSITORY'))};protocol=file;branch=main"
SRCREV = "${AUTOREV}"
PV = "0+git${SRCPV}"
S = "${WORKDIR}/git"
COMPATIBLE_HOST = "(arm|aarch64).*-linux.*"
