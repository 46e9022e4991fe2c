/* __CUDAENV_STATE: what activation did to each variable, so that it can be undone. It grows with
 * what was changed, and not with the lists. For PATH=/usr/bin:/opt/cuda/bin it reads
 *
 *	2:PATH,#1.5e0f3c2a,+/tree/bin,^1.9b41d7e0.0,-/opt/cuda/bin,@cuda/12.0|CUDA_HOME,!/tree
 *
 * A single path has its earlier value (=) and its new one (!). A list has the number and the hash
 * of the entries that stayed (#), those that were put in front (+), and those that were taken out
 * (-), each after its place (^). An environment module may own (@) what was taken out. The fields
 * of struct record explain the rest. Text is percent-encoded.
 *
 * Format 1 had a list's whole earlier value (=), and no places. It is still read. */
#pragma once

#include "base/strlist.h"

#define STATE_VARIABLE "__CUDAENV_STATE"

/* An entry that was taken out of a list. */
struct hidden {
	char *entry;
	char *module;            /* the environment module that added it, or NULL */
	size_t position;         /* how many of the entries that stayed came before it */
	uint32_t previous, next; /* the hashes of the nearest of those; 0 where there is none */
};

struct record {
	char *name;
	char *before; /* NULL: it was unset. A list has it only if it was empty. */

	char *value;  /* of a single path; NULL where it was taken away */
	char *module; /* that had set it */

	struct strlist added;
	struct strlist shared; /* (~) those of `added` that the user had too */
	size_t kept;
	uint32_t kept_hash;
	struct hidden *items;
	size_t count;
	bool in_venv; /* (v) a `deactivate` may bring back an earlier value of the list */
};

struct state {
	struct record *items;
	size_t count;
};

void state_free(struct state *state);
#define AUTO_STATE CLEANUP(state_free)

bool record_is_list(const struct record *record);
/* Describes the list `before`, from which the entries in `unwanted` go. Set `added` first. */
void record_describe_list(struct record *record, const struct strlist *before,
			  const struct strlist *unwanted);
/* NULL if the record did not take this entry out. */
const struct hidden *record_find_hidden(const struct record *record, const char *entry);

/* The hash of `count` entries of a list, from `start` on. It is never 0. */
uint32_t entries_hash(const struct strlist *entries, size_t start, size_t count);

/* NULL if there is none. */
const struct record *state_find(const struct state *state, const char *name);

char *state_format(const struct state *state);
/* Appends what it can: NULL, an unknown format or a damaged record yields nothing. Names are safe
 * to put in any shell's code. `separator` is that of the lists. */
void state_parse(const char *text, char separator, struct state *state);

/* A hook's memory of the lists that it has made, newest first and of limited size: `memory` with
 * those of the state `text` added. Both may be NULL. The result parses as a state. */
char *state_remember(const char *text, const char *memory, char separator);
