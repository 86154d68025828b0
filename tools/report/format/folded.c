// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: "main;decode;idct 1234", where 1234 is idct's self weight. */
#include <inttypes.h>
#include <string.h>

#include "report/format/formats.h"
#include "report/format/text.h"
#include "report/format/weight.h"
#include "report/util/order.h"

/* Each line repeats its callers, so a recursion's size is its depth squared. */
#define MAX_CALLERS 1000
#define LEFT_OUT "[...]"

struct folded_stack {
	struct obstack text;
	size_t ends[MAX_CALLERS + 1]; /* the text's length at each depth */
	bool shortened;
};

/* Escapes what readers would take for a separator (";") or a weight (" 12"). */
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

static void enter(struct folded_stack *stack, const struct node *node)
{
	unsigned int callers = node->depth - 1;
	size_t kept = stack->ends[MIN(callers, MAX_CALLERS)];

	obstack_blank_fast(&stack->text,
			   (ptrdiff_t)kept - obstack_object_size(&stack->text));
	if (callers)
		obstack_1grow(&stack->text, ';');
	if (callers > MAX_CALLERS) {
		obstack_printf(&stack->text, LEFT_OUT ";");
		stack->shortened = true;
	}
	add_name(&stack->text, node->function->name);
	if (callers < MAX_CALLERS)
		stack->ends[node->depth] = obstack_object_size(&stack->text);
}

static int folded_write(struct report *report, struct outfile *output)
{
	const struct node *node;
	struct folded_stack stack = {};
	struct weight weight;
	int err = weight_choose(report, &weight);

	if (err)
		return err;
	warn_of_no_callers(report);
	pool_init(&stack.text);
	for (node = weight.profile->root->child; node && !ferror(output->file);
	     node = node_next(node)) {
		enter(&stack, node);
		if (!weight_of(&weight, node))
			continue;
		fwrite(obstack_base(&stack.text), 1,
		       obstack_object_size(&stack.text), output->file);
		fprintf(output->file, " %" PRIu64 "\n",
			weight_of(&weight, node));
	}
	pool_free(&stack.text);
	if (stack.shortened)
		report_warn(report, true,
			    "callers past the first %u of a stack are written as " LEFT_OUT
			    "; --view tree has them all",
			    MAX_CALLERS);
	return 0;
}

const struct format format_folded = {
	.name = "folded",
	.endings = { ".folded" },
	.help = "stacks and their weights, a line each",
	.write = folded_write,
	.takes = VIEW_THREADS | VIEW_CODE,
};
