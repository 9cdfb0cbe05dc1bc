#include "views/summary/budget.h"

#include "format/recording.h"

bool action_waits(const struct action *action)
{
    const struct call *call = action->call;
    if (!(call->function->meaning->verbs & (VERB_BIT(WAITS) | VERB_BIT(ENQUEUES))) ||
        action->is_stored)
        return false;
    ARRAY_EACH(effect, call->function->meaning->effects)
        if ((effect->verb == VERB_WAITS ||
             (effect->verb == VERB_ENQUEUES && effect_number(call, effect, KEY_BLOCKING))) &&
            effect_holds(call, effect))
            return true;
    return false;
}

static void cover(struct budget_keeper *keeper, enum time_use use, struct interval interval)
{
    if (interval.begin < keeper->commands.begin)
        interval.begin = keeper->commands.begin;
    for (; use < USE_HOST; use++)
        coverage_add(&keeper->layers[use], interval);
}

static void extend_commands(struct budget_keeper *keeper, struct interval interval)
{
    if (!keeper->has_commands)
        keeper->commands = interval;
    else if (interval.end > keeper->commands.end)
        keeper->commands.end = interval.end;
    keeper->has_commands = true;
}

static void settle_builds(struct budget_keeper *keeper, enum time_use use)
{
    ARRAY_EACH(build, keeper->builds) {
        keeper->start_up_builds += use == USE_START_UP ? build->end - build->begin : 0;
        if (keeper->has_commands)
            cover(keeper, use, *build);
    }
    keeper->builds.count = 0;
}

void budget_add_call(struct budget_keeper *keeper, const struct action *action, bool waits,
                     bool is_first_launch)
{
    const struct call *call = action->call;
    struct interval interval = {call->begin, call->end};
    bool builds = action_does(action, VERB_BUILDS);
    if (!call->failed && (action->work.count || action_filled_bytes(action))) {
        keeper->started += action->work.count ? action->work.count : 1;
        extend_commands(keeper, interval);
        if (action->kernel || is_first_launch) {
            keeper->has_launches = true;
            settle_builds(keeper, is_first_launch ? USE_START_UP : USE_BUILDS);
        }
    } else if (keeper->has_commands && (waits || (builds && keeper->has_launches))) {
        extend_commands(keeper, interval);
    }
    if (call->end > keeper->last_call)
        keeper->last_call = call->end;
    keeper->early_calls += keeper->has_commands ? 0 : call->end - call->begin;
    if (builds)
        ARRAY_PUSH(keeper->builds, interval);
    else if (keeper->has_commands)
        cover(keeper,
              is_first_launch ? USE_FIRST_LAUNCHES
              : waits         ? USE_WAITS
                              : USE_LAUNCHES,
              interval);
}

void budget_add_execution(struct budget_keeper *keeper, const struct execution *execution,
                          bool is_first_launch)
{
    struct interval interval = {execution->begin, execution->end};
    keeper->timed++;
    extend_commands(keeper, (struct interval){execution->submitter.origin.time, execution->end});
    if (is_first_launch)
        cover(keeper, USE_FIRST_LAUNCHES,
              (struct interval){execution->submitter.origin.time, execution->begin});
    cover(keeper, execution->kind == EXECUTION_KERNEL ? USE_KERNELS : USE_TRANSFERS, interval);
}

void budget_settle(struct budget_keeper *keeper, int64_t time)
{
    time = keeper->commands.end < time ? keeper->commands.end : time;
    ARRAY_EACH(build, keeper->builds)
        time = build->begin < time ? build->begin : time;
    for (enum time_use use = 0; use < USE_HOST; use++)
        coverage_settle(&keeper->layers[use], time);
}

static uint64_t time_between(int64_t begin, int64_t end)
{
    return end > begin ? (uint64_t)end - begin : 0;
}

/* The recorder joins a process only at its first call, but the launcher saw its own child begin. */
struct interval budget_life(const struct budget_keeper *keeper, const struct process *process)
{
    const struct launch_page *launch = &process->launch->page;
    struct interval life = {process->start_time, keeper->last_call};
    if (launch->pid == process->control.pid)
        life.begin = (int64_t)(launch->start_realtime - process->recording->origin);
    if (process->control.end_ticks && process_time(process, process->control.end_ticks) > life.end)
        life.end = process_time(process, process->control.end_ticks);
    return life;
}

struct budget budget_close(struct budget_keeper *keeper, const struct process *process)
{
    settle_builds(keeper, keeper->has_launches ? USE_BUILDS : USE_START_UP);
    ARRAY_FREE(keeper->builds);
    struct budget budget = {.pid = process->control.pid,
                            .start_up_builds = keeper->start_up_builds,
                            .has_device_times = 2 * keeper->timed > keeper->started};
    struct interval life = budget_life(keeper, process);
    struct interval commands =
        keeper->has_commands ? keeper->commands : (struct interval){life.end, life.end};
    uint64_t whole = time_between(commands.begin, commands.end), given = 0;
    for (enum time_use use = 0; use < USE_HOST; use++) {
        uint64_t covered = coverage_length(&keeper->layers[use], commands.end);
        covered = covered < whole ? covered : whole;
        given += budget.times[use] = covered > given ? covered - given : 0;
        coverage_free(&keeper->layers[use]);
    }
    budget.times[USE_HOST] = whole - given;
    budget.times[USE_START_UP] += time_between(life.begin, commands.begin);
    if (keeper->has_commands)
        budget.start_up_host =
            time_between(life.begin + (int64_t)keeper->early_calls, commands.begin);
    budget.times[USE_WIND_DOWN] = time_between(commands.end, life.end);
    if (budget.has_device_times) {
        budget.times[USE_LAUNCHES] += budget.times[USE_WAITS];
        budget.times[USE_WAITS] = 0;
    }
    number_map_clear(&keeper->launched, NULL);
    number_map_clear(&keeper->run, NULL);
    return budget;
}
