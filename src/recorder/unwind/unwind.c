#include "recorder/unwind/unwind.h"

#include "base/hash.h"
#include "recorder/hints.h"
#include "recorder/unwind/loaded_tables.h"
#include "recorder/unwind/machine.h"
#include "recorder/unwind/rule_cache.h"
#include "recorder/unwind/rule_program.h"

enum walk_end { WALK_COMPLETE, WALK_OUT_OF_ROOM, WALK_DEAD_END };

struct walk {
    struct readable_pages *pages;
    struct registers start;
    uintptr_t *frames;
    size_t capacity, count;
    struct trail *trail; /* NULL if none is wanted, or can be given */
    uintptr_t fp_source; /* where the present frame pointer was read */
};

/* A frame's return address, its frame pointer, and a CFA that is saved there. */
enum { STEPS_PER_FRAME = 3 };

static inline void note(struct walk *walk, uintptr_t address, uintptr_t value)
{
    if (walk->trail)
        walk->trail->steps[walk->trail->count++] =
            (struct trail_step){(const uintptr_t *)address, value};
}

__attribute__((noinline, cold)) static struct rule learn_rule(uintptr_t return_address)
{
    /* A call may be its function's last instruction, so its return address may lie outside. */
    uintptr_t instruction = return_address - 1;
    const uint8_t *header = loaded_tables_find(instruction);
    struct frame_description description;
    struct rule rule = {.kind = RULE_UNKNOWN};
    if (header && eh_frame_find(header, instruction, &description))
        rule = rule_program_run(&description, instruction);
    else if (machine_is_unmarked_signal_return(return_address))
        rule.kind = RULE_SIGNAL;
    rule_cache_put(return_address, rule);
    return rule;
}

/* A saved register may lie in a sanitizer's red zone if the rule is wrong. */
__attribute__((no_sanitize_address)) static inline bool load(struct readable_pages *pages,
                                                             uintptr_t address, uintptr_t *value)
{
    if (UNLIKELY(address % sizeof *value != 0) ||
        (UNLIKELY(!readable_known(pages, address, sizeof *value)) &&
         !readable(pages, address, sizeof *value)))
        return false;
    *value = *(const uintptr_t *)address;
    return true;
}

/* The interrupted code may be on another stack, so here alone the walk may go downwards. */
static inline bool leave_signal_frame(struct walk *walk, struct registers *frame)
{
    struct readable_pages *pages = walk->pages;
    walk->trail = NULL;
    uintptr_t saved = frame->sp;
    if (!load(pages, saved + MACHINE_SIGNAL_PC, &frame->pc) ||
        !load(pages, saved + MACHINE_SIGNAL_SP, &frame->sp) ||
        !load(pages, saved + MACHINE_SIGNAL_FP, &frame->fp))
        return false;
    frame->pc++;
    return !MACHINE_HAS_LINK || load(pages, saved + MACHINE_SIGNAL_LINK, &frame->link);
}

static inline bool follow(struct walk *walk, uintptr_t address, uintptr_t *value)
{
    if (!load(walk->pages, address, value))
        return false;
    note(walk, address, *value);
    return true;
}

static inline bool find_cfa(struct walk *walk, const struct registers *frame, struct rule rule,
                            uintptr_t *cfa)
{
    *cfa = (rule.kind == RULE_CFA_FROM_SP ? frame->sp : frame->fp) + rule.cfa_offset;
    if (UNLIKELY(rule.kind == RULE_CFA_SAVED_AT_FP) && !follow(walk, *cfa, cfa))
        return false;
    /* Only a function that has not saved its return address can do without stack. */
    return !UNLIKELY(*cfa <= frame->sp) || (*cfa == frame->sp && frame->link);
}

/* A lost frame pointer ends the walk only at a frame that needs it. */
static inline uintptr_t find_fp(struct walk *walk, const struct registers *frame, struct rule rule,
                                uintptr_t cfa)
{
    if (rule.fp_place == PLACE_UNCHANGED)
        return frame->fp;
    uintptr_t fp = 0, source = (rule.fp_place == PLACE_AT_CFA ? cfa : frame->fp) + rule.fp_offset;
    bool is_saved = rule.fp_place == PLACE_AT_CFA || rule.fp_place == PLACE_AT_FP;
    walk->fp_source = is_saved && load(walk->pages, source, &fp) ? source : 0;
    return fp;
}

static inline bool leave_frame(struct walk *walk, struct registers *frame, struct rule rule)
{
    /* Code that needs no frame pointer keeps its own values there, which must not spoil a trail. */
    if ((rule.kind != RULE_CFA_FROM_SP || rule.fp_place == PLACE_AT_FP) && walk->fp_source)
        note(walk, walk->fp_source, frame->fp);
    uintptr_t cfa;
    if (UNLIKELY(rule.kind == RULE_UNKNOWN) || !find_cfa(walk, frame, rule, &cfa))
        return false;
    uintptr_t pc = frame->link;
    if (UNLIKELY(rule.return_place != PLACE_AT_CFA) ? rule.return_place != PLACE_UNCHANGED
                                                    : !follow(walk, cfa + rule.return_offset, &pc))
        return false;
    uintptr_t fp = find_fp(walk, frame, rule, cfa);
    *frame = (struct registers){.pc = machine_strip_signature(pc), .sp = cfa, .fp = fp};
    return frame->pc != 0;
}

static enum walk_end walk_frames(struct walk *walk, bool trust_cache)
{
    struct registers frame = walk->start;
    /* That lies in the first frame, and so at the same place in each walk from the same start. */
    walk->fp_source = (uintptr_t)&walk->start.fp;
    if (walk->trail)
        walk->trail->count = 0;
    for (size_t count = 0;; count++) {
        walk->count = count;
        struct rule rule;
        if (!trust_cache || !rule_cache_get(frame.pc, &rule))
            rule = learn_rule(frame.pc);
        if (rule.kind == RULE_OUTERMOST)
            return WALK_COMPLETE;
        if (count == walk->capacity)
            return WALK_OUT_OF_ROOM;
        if (UNLIKELY(rule.kind == RULE_SIGNAL) ? !leave_signal_frame(walk, &frame)
                                               : !leave_frame(walk, &frame, rule))
            return WALK_DEAD_END;
        walk->frames[count] = frame.pc;
    }
}

/* Names a dead end by its last two frames. The top bit keeps it apart from addresses. */
static uint64_t dead_end_key(const struct walk *walk)
{
    size_t count = walk->count < 2 ? walk->count : 2;
    const uintptr_t *last = walk->frames + walk->count - count;
    return hash_bytes(0, last, count * sizeof *last) | UINT64_C(1) << 63;
}

/* Nothing tells us of a dlclose, after which another library may take the same addresses. But a
 * stale rule soon leads to a dead end. So a new one is walked again with fresh rules, and is
 * remembered if it is real, as at code made at run time. */
static enum walk_end confirm_dead_end(struct walk *walk)
{
    struct rule unused;
    if (rule_cache_get(dead_end_key(walk), &unused))
        return WALK_DEAD_END;
    enum walk_end end = walk_frames(walk, false);
    if (end == WALK_DEAD_END)
        rule_cache_put(dead_end_key(walk), (struct rule){.kind = RULE_UNKNOWN});
    return end;
}

static enum walk_end run(struct walk *walk)
{
    enum walk_end end = walk_frames(walk, true);
    return end == WALK_DEAD_END ? confirm_dead_end(walk) : end;
}

/* Neither is ever inlined, even across files: the first frame that a walk leaves must be its own.
 */
__attribute__((noinline)) size_t unwind_stack(struct readable_pages *pages, uintptr_t *frames,
                                              size_t capacity, bool *complete)
{
    struct walk walk = {pages, machine_registers(), frames, .capacity = capacity};
    *complete = run(&walk) == WALK_COMPLETE;
    return walk.count;
}

/* A sanitizer would move `walk` off the stack. */
__attribute__((noinline, no_sanitize_address)) uint32_t
unwind_number(struct readable_pages *pages, struct trails *trails, uintptr_t *frames,
              size_t capacity, unwind_numberer *numberer, void *context)
{
    struct walk walk = {pages, machine_registers(), frames, .capacity = capacity};
    /* A trail may read walk.start.fp, which the compiler cannot know. */
    __asm__ volatile("" : : "r"(&walk) : "memory");
    uint32_t number = trails_find(trails, walk.start.sp);
    if (number)
        return number;
    walk.trail = trails_begin(trails, walk.start.sp, STEPS_PER_FRAME * capacity);
    enum walk_end end = run(&walk);
    number = numberer(context, walk.count, end == WALK_COMPLETE);
    /* What ended a walk early is no part of its trail. */
    if (number && walk.trail && end != WALK_DEAD_END)
        trails_keep(trails, walk.trail, number);
    return number;
}
