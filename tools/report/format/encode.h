/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Streams that encode what is written to them, and pass it on to @out. fclose() writes
 * the end of the encoding, and leaves @out open. A write error shows in both streams.
 */
#ifndef FORMAT_ENCODE_H
#define FORMAT_ENCODE_H

#include <stdio.h>

/* @level is zlib's, from 1 for the fastest to 9 for the smallest. */
FILE *encode_gzip(FILE *out, int level);
FILE *encode_base64(FILE *out);

#endif /* FORMAT_ENCODE_H */
