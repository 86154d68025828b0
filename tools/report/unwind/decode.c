// SPDX-License-Identifier: GPL-2.0
#include "report/unwind/decode.h"
#include "report/util/alloc.h"
#include "report/util/capstone.h"
#include "report/util/map.h"

/* A Thumb instruction that begins with this or more has 32 bits. */
#define THUMB_PREFIX 0xe800
#define MAX_PREFIXES 63

struct decoder {
	const struct capstone *capstone;
	bool loaded;
	csh handle[ISA_A64 + 1]; /* 0 until it is needed */
	struct map known; /* by image and ISA, and by address */
	struct obstack pool;
};

struct decoder *decoder_new(void)
{
	struct decoder *decoder = zalloc(1, sizeof(*decoder));

	pool_init(&decoder->pool);
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	for (size_t i = 0; i < ARRAY_SIZE(decoder->handle); i++)
		if (decoder->handle[i])
			decoder->capstone->close(&decoder->handle[i]);
	map_free(&decoder->known);
	pool_free(&decoder->pool);
	free(decoder);
}

static csh open_handle(struct decoder *decoder, enum isa isa)
{
	csh *handle = &decoder->handle[isa];

	if (!decoder->loaded)
		decoder->capstone = capstone_load();
	decoder->loaded = true;
	if (*handle || !decoder->capstone)
		return *handle;
	if (!decoder->capstone->open(isa == ISA_A64 ? CS_ARCH_ARM64 :
						      CS_ARCH_ARM,
				     isa == ISA_THUMB ? CS_MODE_THUMB :
							CS_MODE_ARM,
				     handle))
		decoder->capstone->option(*handle, CS_OPT_DETAIL, CS_OPT_ON);
	return *handle;
}

static void decode_new(const struct image *image, uint64_t address,
		       enum isa isa, struct instruction *to)
{
	uint32_t first = isa == ISA_THUMB ? image_code(image, address, 2) : 0;
	size_t size = isa == ISA_THUMB && first < THUMB_PREFIX ? 2 : 4;
	const uint8_t *code = image_bytes(image, address, size, PF_X);
	csh handle = open_handle(image->decoder, isa);
	cs_detail detail = {};
	cs_insn from = { .detail = &detail };

	*to = (struct instruction){ .size = size, .condition = ALWAYS };
	/* Capstone would apply an IT to whatever it decodes next, so it sees none. */
	if (first >> 8 == 0xbf && first & 0xf) {
		to->operation = OP_IT;
		to->offset = first & 0xff;
	} else if (!code || !handle ||
		   !image->decoder->capstone->next(handle, &code, &size,
						   &address, &from)) {
		to->operation = OP_INVALID;
	} else if (isa == ISA_A64) {
		decode_aarch64(image, &from, to);
	} else {
		decode_aarch32(image, &from, isa, to);
	}
}

const struct instruction *decode(const struct image *image, uint64_t address,
				 enum isa isa)
{
	struct decoder *decoder = image->decoder;
	uint64_t key = (uintptr_t)image + isa;
	struct instruction *instruction = map_get(&decoder->known, key,
						  address);

	if (!instruction) {
		instruction = pool_zalloc(&decoder->pool, sizeof(*instruction));
		decode_new(image, address, isa, instruction);
		map_put(&decoder->known, key, address, instruction);
	}
	return instruction;
}

bool may_be_inside_instruction(const struct site *site)
{
	uint64_t address = site->address;
	unsigned int count = 0;

	/* This one is the top of a negative constant, and begins no instruction. */
	if (site->isa != ISA_THUMB ||
	    image_code(site->image, address - 2, 2) == 0xffff)
		return false;
	while (count < MAX_PREFIXES &&
	       image_code(site->image, address -= 2, 2) >= THUMB_PREFIX)
		count++;
	return count % 2;
}
