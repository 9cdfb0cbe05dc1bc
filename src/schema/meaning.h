/* What each call does, in the vocabulary that is the same for every API. The model is built from
 * these effects. A `struct meanings` owns all that it hangs on a schema. */
#ifndef SCHEMA_MEANING_H
#define SCHEMA_MEANING_H

#include "schema/operand.h"

// clang-format off
#define VERBS(X) \
    X(CREATES, "creates") X(LENDS, "lends") X(RETAINS, "retains") X(RELEASES, "releases") \
    X(DESTROYS, "destroys") X(DESCRIBES, "describes") X(ALLOCATES, "allocates") X(FREES, "frees") \
    X(ENQUEUES, "enqueues") X(MARKS, "marks") X(APPENDS, "appends") X(RUNS, "runs") \
    X(READS, "reads") X(WRITES, "writes") X(TOUCHES, "touches") X(MAPS, "maps") \
    X(UNMAPS, "unmaps") X(REQUIRES, "requires") X(SETS_ARGUMENT, "sets-argument") \
    X(LAUNCHES, "launches") X(BUILDS, "builds") X(WAITS, "waits") X(POLLS, "polls") \
    X(COMPLETES, "completes") X(WATCHES, "watches") X(OBSCURES, "obscures") X(BEGINS, "begins") \
    X(ENDS, "ends") X(REPORTS, "reports") X(RESOLVES, "resolves") X(TOLERATES, "tolerates") \
    X(PROBES, "probes") X(DEPRECATED, "deprecated") X(TIMES, "times") X(OPENS, "opens") \
    X(CLOSES, "closes") X(MENTIONS, "mentions") X(SELECTS, "selects") X(ADOPTS, "adopts") \
    X(ABANDONS, "abandons") X(CLEARS, "clears") X(IMPLIES, "implies") X(CAPTURES, "captures") \
    X(SEALS, "seals") X(REVISES, "revises") X(RESETS, "resets") X(PASSES, "passes") \
    X(ELUDES, "eludes") X(LINKS, "links")

#define KEYS(X) \
    X(IF, "if") X(NOUN, "noun") X(CONTEXT, "context") X(DEVICE, "device") X(PARENT, "parent") \
    X(LIKE, "like") X(NATIVE, "native") X(NAME, "name") X(SIZE, "size") \
    X(OFFSET, "offset") X(HOST, "host") X(USES_HOST, "uses-host") X(COPIES_HOST, "copies-host") \
    X(HOST_VISIBLE, "host-visible") X(WRITE_COMBINED, "write-combined") X(READ_ONLY, "read-only") \
    X(OUT_OF_ORDER, "out-of-order") X(WIDTH, "width") \
    X(HEIGHT, "height") X(DEPTH, "depth") X(LAYERS, "layers") X(SOURCE, "source") X(FROM, "from") \
    X(ELEMENT_SIZE, "element-size") X(ARGUMENTS, "arguments") X(IS_POINTER, "is-pointer") \
    X(IS_CPU, "is-cpu") X(SHARES_MEMORY, "shares-memory") X(COMPUTE_UNITS, "compute-units") \
    X(LOG, "log") X(REUSED, "reused") X(KIND, "kind") X(PENDING, "pending") \
    X(UNSAFE_ABOVE, "unsafe-above") X(AFTER, "after") X(SIGNALS, "signals") \
    X(BLOCKING, "blocking") X(BARRIER, "barrier") X(ORIGIN_X, "x") X(ORIGIN_Y, "y") \
    X(ORIGIN_Z, "z") X(ROW_PITCH, "row-pitch") X(SLICE_PITCH, "slice-pitch") \
    X(POINTER, "pointer") X(FOR_READING, "for-reading") X(FOR_WRITING, "for-writing") \
    X(INDEX, "index") X(BYTES, "bytes") X(OBJECT, "object") X(LOCAL, "local") X(GLOBAL, "global") \
    X(OPTIONS, "options") X(DONE, "done") X(QUESTIONS, "questions") X(SUCCESSOR, "successor") \
    X(THREAD, "thread") X(BEGIN, "begin") X(END, "end") X(DIRECTION, "direction") X(ID, "id") \
    X(DOMAIN, "domain") X(RECORDS, "records") X(EXTERNAL, "external") X(STAGED, "staged") \
    X(IN_CURRENT, "in-current") X(FOLLOWS_DEFAULT, "follows-default") X(DEFERRED, "deferred") \
    X(SYNCHRONOUS, "synchronous") X(BORROWED, "borrowed") X(HAS_PEERS, "has-peers") \
    X(STARTS_IN_ORDER, "starts-in-order")

#define VERB_NAME(name, word) VERB_##name,
enum verb { VERBS(VERB_NAME) VERB_COUNT };
#define KEY_NAME(name, word) KEY_##name,
enum key { KEYS(KEY_NAME) KEY_COUNT };
// clang-format on

enum role {
    ROLE_OTHER,
    ROLE_CONTEXT,
    ROLE_DEVICE,
    ROLE_QUEUE,
    ROLE_EVENT,
    ROLE_PROGRAM,
    ROLE_KERNEL,
    ROLE_MEMORY,
};

struct object_type {
    const char *noun;
    enum role role;
    bool uncounted, scoped;
    bool fragile;   /* it must not be destroyed while a command uses it */
    bool dependent; /* it ends with its parent */
    bool unified;   /* a context whose memory any other may copy */
    /* The handles and nouns of a queue that no call makes: a context's, and a thread's. */
    uint64_t shared_default, thread_default;
    char shared_noun[32], thread_noun[32];
};

struct effect {
    enum verb verb;
    struct operand *subject;             /* NULL for the verbs that take none */
    struct operand *operands[KEY_COUNT]; /* NULL where not given */
};

struct meaning {
    ARRAY(struct effect) effects;
    uint64_t verbs;                         /* a bit for each verb among them */
    uint64_t handle_inputs, handle_outputs; /* a bit for each parameter that has objects' handles */
    uint64_t answers;                       /* and for each output whose type the call selects */
};

struct meanings;

/* Gives every function of the schema its meaning, and every handle type its object type. */
struct meanings *meanings_load(struct schema *schema, struct script *script, struct error *error);
void meanings_free(struct meanings *meanings);

extern const struct meaning meaning_none;

#define VERB_BIT(name) (UINT64_C(1) << VERB_##name)

static inline bool function_does(const struct function *function, enum verb verb)
{
    return function->meaning->verbs >> verb & 1;
}

/* The first effect with this verb, or NULL. */
static inline const struct effect *function_effect(const struct function *function, enum verb verb)
{
    if (function_does(function, verb))
        ARRAY_EACH(effect, function->meaning->effects)
            if (effect->verb == verb)
                return effect;
    return NULL;
}

/* The word of a key that takes one, such as `kind=device`; the empty string if it is not given. */
static inline const char *effect_word(const struct effect *effect, enum key key)
{
    return effect->operands[key] ? effect->operands[key]->word : "";
}

static inline bool effect_says(const struct effect *effect, enum key key, const char *word)
{
    return effect->operands[key] && strcmp(effect->operands[key]->word, word) == 0;
}

/* The noun of what an effect creates or lends, or of the handle that it is about. */
const char *effect_noun(const struct effect *effect);

#endif
