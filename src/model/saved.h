/* Carries what was worked out of one process to another run of this very build, as bytes: numbers
 * and plain structs, strings, functions and places. What is saved is loaded in the same order. */
#ifndef MODEL_SAVED_H
#define MODEL_SAVED_H

#include "model/places/places.h"
#include "text/text.h"

/* Only for structs of numbers, of which any value is valid. */
#define SAVE(out, plain) text_bytes(out, &(plain), sizeof(plain))
#define LOAD(in, plain) load_bytes(in, &(plain), sizeof(plain))

void save_number(struct text *out, uint64_t number);
/* As a time of its process, since the recording's origin can move while ranks join. */
void save_time(struct text *out, const struct process *process, int64_t time);
/* These two take NULL. */
void save_string(struct text *out, const char *string);
void save_place(struct text *out, const struct place *place);
void save_function(struct text *out, const struct function *function);

/* Owns what must outlive the bytes, each once, however many processes have it. All zero is an empty
 * one. */
struct loaded {
    struct map places, functions, words;
};

void loaded_free(struct loaded *loaded);

/* It reads nothing past `end`. Once it has failed, it gives zeros and NULL. */
struct loader {
    const char *at, *end;
    bool has_failed;
    struct process *process; /* which must have learned its schemas */
    struct loaded *loaded;
};

void load_bytes(struct loader *in, void *bytes, size_t size);
/* A loader of the next so many bytes. */
struct loader load_part(struct loader *in, uint64_t size);
uint64_t load_number(struct loader *in);
uint64_t load_below(struct loader *in, uint64_t limit);
/* Counts down a number of items. False after the last, and after a failure. */
bool load_next(const struct loader *in, uint64_t *left);
int64_t load_time(struct loader *in);
/* It points into the bytes. */
const char *load_string(struct loader *in);
/* The same, and never NULL. */
const char *load_name(struct loader *in);
/* A string that will be printed as it is. The caller frees it. */
char *load_safe_text(struct loader *in);
/* One of xputrace's own phrases, which need no escaping anywhere. */
const char *load_word(struct loader *in);
const struct place *load_place(struct loader *in);
const struct function *load_function(struct loader *in);

#endif
