/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as text, without printf's cost or the locale. */
#ifndef COMMON_NUMBER_H
#define COMMON_NUMBER_H

#include <stdint.h>

/* Room for whatever these functions write, and a NUL. */
#define NUMBER_LEN 32
#define MAX_DECIMALS 9

/* These write no NUL, and return the end. */
char *put_u64(char *to, uint64_t value);
/* @scaled is the value times 10^@decimals. */
char *put_fixed(char *to, int64_t scaled, unsigned int decimals);

uint32_t power_of_ten(unsigned int decimals);
/* @value times 10^@decimals, rounded. Its size must be under 2^63. */
int64_t to_fixed(double value, unsigned int decimals);
/* It is 0 for a negative @value. */
double square_root(double value);

/* These round to about three digits. They end @to with a NUL, and return it. */
char *human_time(char to[NUMBER_LEN], double ns); /* "1.5 ms", "2 h" */
char *human_bytes(char to[NUMBER_LEN], uint64_t bytes); /* "21.6 MB" */
char *human_count(char to[NUMBER_LEN], double count); /* "999", "1.25G" */

#endif /* COMMON_NUMBER_H */
