// SPDX-License-Identifier: GPL-2.0
/*
 * The Hexagon simulator's --pctrace_nano: a line for each packet, with its
 * hardware thread, the cycle count so far and its address.
 *
 *	TNUM=0:PCYC=185:PC=5a40
 *
 * A packet takes the cycles up to its thread's next one.
 */
#include <string.h>

#include "report/import/logs/logs.h"

#define MAX_THREADS 64
#define MAX_PACKET_WORDS 4

struct hexagon_thread {
	struct flow *flow;
	struct code_block *packet; /* the last, which waits for its cycles */
	uint64_t cycle;
};

struct pctrace {
	struct input *in;
	struct itrace trace;
	size_t widest; /* of the addresses so far */
	struct hexagon_thread threads[MAX_THREADS];
};

bool is_pctrace(char *head)
{
	return strcasestr(head, "TNUM") && strcasestr(head, "PCYC");
}

/* Bits 15 and 14 of a packet's last word are equal. */
static bool ends_packet(uint32_t word)
{
	return !((word >> 15 ^ word >> 14) & 1);
}

/* Matches call and callr, with or without a condition. */
static bool is_call(uint32_t word)
{
	/* With both of those bits clear, it holds two short instructions. */
	if (!(word & 0xc000))
		return false;
	return (word & 0xfe000001) == 0x5a000000 || word >> 24 == 0x5d ||
	       word >> 21 == 0x285 || word >> 22 == 0x144;
}

static void fill_packet(struct pctrace *pc, struct code_block *packet,
			char *text)
{
	struct import *im = pc->trace.import;
	uint64_t limit;
	uint32_t word;

	packet->count = 1;
	packet->end = packet->address;
	packet->transfer = FLOW_UNKNOWN;
	packet->symbol = layout_find(im->layout, packet->address, &limit);
	text = peemu_trim_spaces(text + (*text == ':'));
	if (*text)
		packet->text = import_text(im, text);
	for (int i = 0; i < MAX_PACKET_WORDS; i++) {
		if (!read_opcode(im->layout->images, TRACE_ISA_UNKNOWN,
				 packet->end, &word))
			break;
		packet->end += sizeof(word);
		if (is_call(word))
			packet->transfer = FLOW_UNKNOWN_CALL;
		if (ends_packet(word))
			break;
	}
}

/* Skips separators and "KEY=". Returns NULL if @text is NULL or lacks them. */
static char *after_key(char *text, const char *key, size_t length)
{
	if (!text)
		return NULL;
	while (is_blank(*text) || *text == ':')
		text++;
	/* Letters differ in case by this bit alone. */
	for (size_t i = 0; i < length; i++) {
		if ((text[i] & ~0x20) != key[i])
			return NULL;
	}
	text = skip_blanks(text + length);
	return *text == '=' ? skip_blanks(text + 1) : NULL;
}

#define AFTER_KEY(text, key) after_key(text, key, strlen(key))

static void open_thread(struct pctrace *pc, struct hexagon_thread *thread,
			uint64_t cycle)
{
	unsigned int number = thread - pc->threads;
	bool named = pc->trace.import->layout->nr_symbols;
	char name[REC_NAME_LEN];

	snprintf(name, sizeof(name), "thread %u", number);
	thread->flow = flow_open(&pc->trace, name, number,
				 named ? 0 : REC_STREAM_NO_CALLS);
	/* The threads share one clock. */
	flow_wait(thread->flow, cycle);
	thread->cycle = cycle;
}

static void run_packet(struct hexagon_thread *thread, uint64_t cycle)
{
	if (thread->packet)
		flow_run(thread->flow, thread->packet, cycle - thread->cycle,
			 TIMING_EXACT, thread->packet->transfer);
	thread->cycle = cycle;
}

static int read_line(struct pctrace *pc, char *line)
{
	int wanted = pc->trace.import->options.source;
	uint64_t number, cycle, address;
	char *at = AFTER_KEY(line, "TNUM"), *text;
	struct hexagon_thread *thread;

	if (!at)
		return 0;
	at = AFTER_KEY(scan_decimal(at, &number), "PCYC");
	text = at ? AFTER_KEY(scan_decimal(at, &cycle), "PC") : NULL;
	at = text ? scan_hex(text, &address) : NULL;
	if (!at || (*at && *at != ':' && !is_blank(*at)))
		return input_fail(pc->in,
				  "expected 'TNUM=thread:PCYC=cycle:PC=address'; is the file cut short?");
	if (count_digits(text, at) < pc->widest)
		input_doubt_end(pc->in, text, at);
	else
		pc->widest = count_digits(text, at);
	if (number >= MAX_THREADS)
		return input_fail(pc->in, "thread %" PRIu64 " is over %d",
				  number, MAX_THREADS - 1);
	if (wanted >= 0 && number != (uint64_t)wanted)
		return 0;
	thread = &pc->threads[number];
	if (cycle > MAX_TEXT_CYCLES)
		return input_fail(pc->in,
				  "PCYC is over 2^48; is the line damaged?");
	if (!thread->flow)
		open_thread(pc, thread, cycle);
	if (cycle < thread->cycle)
		return input_fail(pc->in,
				  "PCYC falls from %" PRIu64 " to %" PRIu64
				  "; import each run on its own",
				  thread->cycle, cycle);
	run_packet(thread, cycle);
	thread->packet = itrace_block(&pc->trace, address, 0);
	if (thread->packet && !thread->packet->count)
		fill_packet(pc, thread->packet, at);
	return 0;
}

void import_pctrace(struct input *in)
{
	struct pctrace pc = { .in = in };
	struct import *im = in->import;
	char *line;

	itrace_init(&pc.trace, im, TRACE_SOURCE_PCTRACE);
	pc.trace.format.has_cycles = true;
	while ((line = input_line(in)))
		read_line(&pc, line);
	for (struct hexagon_thread *at = pc.threads;
	     at < pc.threads + MAX_THREADS; at++) {
		if (!at->flow)
			continue;
		run_packet(at, at->cycle);
		flow_close(at->flow);
	}
	if (!pc.trace.flows.instructions)
		import_fail(im,
			    "%s: no line is like 'TNUM=%d:PCYC=185:PC=5a40'; run the simulator with --pctrace_nano",
			    in->path,
			    im->options.source < 0 ? 0 : im->options.source);
	itrace_finish(&pc.trace);
}
