// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: "main;decode;idct 1234", with the innermost's own weight. */
#include <inttypes.h>
#include <string.h>

#include "report/format/format.h"
#include "report/format/text.h"
#include "report/format/weight.h"

struct stack {
	struct obstack text;
	size_t *ends; /* where the frame at each depth ends */
	size_t deepest;
};

/* Readers split at ';', and take a number after a space for a weight. */
static void add_name(struct obstack *text, const char *name)
{
	char shown[TEXT_SIZE];
	const char *at;

	for (at = text_show(shown, name); *at; at++) {
		if (*at == ';' ||
		    (*at == ' ' && !at[1 + strspn(at + 1, "0123456789.")]))
			obstack_printf(text, "\\x%02x", *at);
		else
			obstack_1grow(text, *at);
	}
}

static void enter(struct stack *stack, const struct node *node)
{
	size_t above = node->depth - 1;
	size_t kept = above ? stack->ends[above - 1] : 0;

	obstack_blank_fast(&stack->text,
			   (ptrdiff_t)kept - obstack_object_size(&stack->text));
	if (above)
		obstack_1grow(&stack->text, ';');
	add_name(&stack->text, node->function->name);
	if (above == stack->deepest)
		stack->ends = grow(stack->ends, stack->deepest++,
				   sizeof(*stack->ends));
	stack->ends[above] = obstack_object_size(&stack->text);
}

static int folded_write(struct report *report, struct output *output)
{
	struct stack stack = { .ends = zalloc(1, sizeof(size_t)) };
	const struct node *node = NULL;
	struct weight weight;
	int err = weight_choose(report, &weight);

	pool_init(&stack.text);
	if (!err)
		node = report->profile.root->child;
	for (; node && !ferror(output->file); node = node_next(node)) {
		enter(&stack, node);
		if (!weight_of(&weight, node))
			continue;
		fwrite(obstack_base(&stack.text), 1,
		       obstack_object_size(&stack.text), output->file);
		fprintf(output->file, " %" PRIu64 "\n",
			weight_of(&weight, node));
	}
	pool_free(&stack.text);
	free(stack.ends);
	return err;
}

const struct format format_folded = {
	.name = "folded",
	.endings = { ".folded" },
	.help = "stacks and their weights, a line each",
	.write = folded_write,
	.takes = VIEW_THREADS | VIEW_WEIGHT,
};
