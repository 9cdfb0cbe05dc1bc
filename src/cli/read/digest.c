#include "cli/read/digest.h"

#include "model/replay_alone.h"

/* The findings follow it, then the summary, then the damage that was met. */
struct head {
    uint64_t calls, calls_skipped, has_notes, is_damaged;
    uint64_t explaining_rules;
    uint64_t findings_size, summary_size;
};

/* What the user has accepted is left out only once all findings are folded. */
static struct checker *checker_of(struct digester *digester)
{
    static const struct suppressions no_suppressions;
    static struct baseline no_baseline;
    if (!digester->checker)
        digester->checker = checker_new(
            &(struct checker_options){digester->plan.disabled_rules, digester->plan.frames,
                                      &no_suppressions, &no_baseline, true});
    return digester->checker;
}

static struct summary *begin_summary(struct digester *digester)
{
    struct summary *summary = summary_new(&(struct view_options){0}, digester->plan.split);
    if (!digester->places)
        digester->places = places_new(digester->plan.frames);
    summary->work.places = digester->places;
    return summary;
}

static void end_summary(struct summary *summary, const struct process *process, struct text *out)
{
    summary_settle(summary);
    summary_save(summary, process, out);
    places_forget(summary->work.places);
    summary->work.places = NULL;
    summary->view.free(&summary->view);
}

static struct head examine(struct digester *digester, struct process *process, struct text *out)
{
    struct checker *checker = digester->plan.has_findings ? checker_of(digester) : NULL;
    struct summary *summary = digester->plan.has_summary ? begin_summary(digester) : NULL;
    struct observer *observers[2];
    size_t count = 0, start = out->size;
    if (checker)
        observers[count++] = checker_observer(checker);
    if (summary)
        observers[count++] = &summary->view.observer;
    replay_alone(process, observers, count, digester->plan.apis);
    struct head head = {process->calls, process->calls_skipped, process->has_notes,
                        process->is_damaged,
                        .explaining_rules = checker ? checker_save(checker, out) : 0};
    head.findings_size = out->size - start;
    if (summary)
        end_summary(summary, process, out);
    head.summary_size = out->size - start - head.findings_size;
    return head;
}

void digester_make(struct digester *digester, const struct process *process, struct text *out)
{
    struct recording *recording = process->recording;
    struct process *fresh = process_open(recording, basename(process->folder), NULL);
    __typeof__(recording->damage) known_damage = recording->damage;
    memset(&recording->damage, 0, sizeof recording->damage);
    struct head head = {0};
    size_t start = out->size;
    SAVE(out, head);
    if (fresh) {
        /* As it was when the user asked, since that is how the verdict will see it. */
        fresh->control = process->control;
        fresh->is_running = process->is_running;
        head = examine(digester, fresh, out);
        process_free(fresh);
    }
    memcpy(out->data + start, &head, sizeof head);
    ARRAY_EACH(damage, recording->damage) {
        save_string(out, *damage);
        free(*damage);
    }
    ARRAY_FREE(recording->damage);
    recording->damage = known_damage;
}

void digester_free(struct digester *digester)
{
    if (digester->checker)
        checker_free(digester->checker);
    if (digester->places)
        places_free(digester->places);
}

static struct loader open_digest(struct span digest, struct head *head)
{
    struct loader in = {.at = (const char *)digest.data};
    in.end = in.at + digest.size;
    LOAD(&in, *head);
    return in;
}

bool digest_holds_without(struct span digest, uint64_t disabled_rules)
{
    struct head head;
    open_digest(digest, &head);
    return !(head.explaining_rules & disabled_rules);
}

void digest_merge(struct span digest, struct process *process, struct digest_sink sink)
{
    struct head head;
    struct loader in = open_digest(digest, &head);
    in.process = process;
    in.loaded = sink.loaded;
    struct loader findings = load_part(&in, head.findings_size),
                  summary = load_part(&in, head.summary_size);
    while (in.at < in.end && !in.has_failed)
        recording_note_damage(process->recording, "%s", load_name(&in));
    process->calls = head.calls;
    process->calls_skipped = head.calls_skipped;
    process->has_notes = head.has_notes;
    process->is_damaged |= head.is_damaged;
    process_learn(process);
    if (sink.checker)
        checker_merge(sink.checker, &findings);
    if (sink.merger)
        summary_merge(sink.merger, &summary);
    if (findings.has_failed || summary.has_failed)
        process_note_damage(process, "its cache is not as xputrace made it, or its files are gone");
    process_retire(process);
}
