#include "recorder/unwind/unwind.h"

#include "base/hash.h"
#include "recorder/unwind/loaded_tables.h"
#include "recorder/unwind/machine.h"
#include "recorder/unwind/rule_cache.h"
#include "recorder/unwind/rule_program.h"

/* With these the common frame runs in a straight line. */
#define RARELY(condition) __builtin_expect(!!(condition), false)

enum walk_end { WALK_COMPLETE, WALK_OUT_OF_ROOM, WALK_DEAD_END };

struct walk {
    struct readable_pages *pages;
    struct registers start;
    uintptr_t *frames;
    size_t capacity, count;
};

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
    if (RARELY(address % sizeof *value != 0) ||
        (RARELY(!readable_known(pages, address, sizeof *value)) &&
         !readable(pages, address, sizeof *value)))
        return false;
    *value = *(const uintptr_t *)address;
    return true;
}

/* The interrupted code may be on another stack, so here alone the walk may go downwards. */
static inline bool leave_signal_frame(struct readable_pages *pages, struct registers *frame)
{
    uintptr_t saved = frame->sp;
    if (!load(pages, saved + MACHINE_SIGNAL_PC, &frame->pc) ||
        !load(pages, saved + MACHINE_SIGNAL_SP, &frame->sp) ||
        !load(pages, saved + MACHINE_SIGNAL_FP, &frame->fp))
        return false;
    frame->pc++;
    return !MACHINE_HAS_LINK || load(pages, saved + MACHINE_SIGNAL_LINK, &frame->link);
}

static inline bool find_cfa(struct readable_pages *pages, const struct registers *frame,
                            struct rule rule, uintptr_t *cfa)
{
    *cfa = (rule.kind == RULE_CFA_FROM_SP ? frame->sp : frame->fp) + rule.cfa_offset;
    if (RARELY(rule.kind == RULE_CFA_SAVED_AT_FP) && !load(pages, *cfa, cfa))
        return false;
    /* Only a function that has not saved its return address can do without stack. */
    return !RARELY(*cfa <= frame->sp) || (*cfa == frame->sp && frame->link);
}

static inline bool leave_frame(struct readable_pages *pages, struct registers *frame,
                               struct rule rule)
{
    uintptr_t cfa;
    if (RARELY(rule.kind == RULE_UNKNOWN) || !find_cfa(pages, frame, rule, &cfa))
        return false;
    uintptr_t pc = frame->link;
    if (RARELY(rule.return_place != PLACE_AT_CFA) ? rule.return_place != PLACE_UNCHANGED
                                                  : !load(pages, cfa + rule.return_offset, &pc))
        return false;
    /* A lost frame pointer ends the walk only at a frame that needs it. */
    uintptr_t fp = rule.fp_place == PLACE_UNCHANGED ? frame->fp : 0;
    if (rule.fp_place == PLACE_AT_CFA || rule.fp_place == PLACE_AT_FP)
        load(pages, (rule.fp_place == PLACE_AT_CFA ? cfa : frame->fp) + rule.fp_offset, &fp);
    *frame = (struct registers){.pc = machine_strip_signature(pc), .sp = cfa, .fp = fp};
    return frame->pc != 0;
}

static enum walk_end walk_frames(struct walk *walk, bool trust_cache)
{
    struct registers frame = walk->start;
    for (size_t count = 0;; count++) {
        walk->count = count;
        struct rule rule;
        if (!trust_cache || !rule_cache_get(frame.pc, &rule))
            rule = learn_rule(frame.pc);
        if (rule.kind == RULE_OUTERMOST)
            return WALK_COMPLETE;
        if (count == walk->capacity)
            return WALK_OUT_OF_ROOM;
        if (RARELY(rule.kind == RULE_SIGNAL) ? !leave_signal_frame(walk->pages, &frame)
                                             : !leave_frame(walk->pages, &frame, rule))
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

/* Never inlined, even across files: the first frame that the walk leaves must be this one. */
__attribute__((noinline)) size_t unwind_stack(struct readable_pages *pages, uintptr_t *frames,
                                              size_t capacity, bool *complete)
{
    struct walk walk = {pages, machine_registers(), frames, capacity, 0};
    enum walk_end end = walk_frames(&walk, true);
    if (end == WALK_DEAD_END)
        end = confirm_dead_end(&walk);
    *complete = end == WALK_COMPLETE;
    return walk.count;
}
