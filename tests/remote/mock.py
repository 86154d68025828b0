#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""A PEEMU_RSH that plays a board which may be broken.

The file "answers" holds what it says, as a pickled list of bytes: the first at
once, and the others one for each LINK_RUN or LINK_FETCH. None drops the link at
once. The paths that the host asks for go to the file "asked".
"""

import os
import pickle
import struct
import sys

RUN, FETCH = 6, 8
PATH_AT = 88  # the size of struct link_fetch

with open("answers", "rb") as file:
    answers = pickle.load(file)
host, asked = sys.stdin.buffer, open("asked", "wb", buffering=0)
while not host.readline().endswith(b"; }\n"):
    pass
try:
    while answers:
        sys.stdout.buffer.write(answers.pop(0))
        sys.stdout.buffer.flush()
        if answers[:1] == [None]:
            break
        kind = None
        while kind not in (RUN, FETCH):
            kind, _, size, _ = struct.unpack("<2HIQ", host.read(16))
            payload = host.read(size)
        if kind == FETCH:
            asked.write(payload[PATH_AT:])
except (BrokenPipeError, struct.error):
    pass
os._exit(0)
