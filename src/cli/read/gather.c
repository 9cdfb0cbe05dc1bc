#include "cli/read/gather.h"

#include "cli/read/cache.h"
#include "cli/read/progress.h"
#include "cli/read/workers.h"

struct round {
    const struct source *source;
    struct digester digester;
    struct digest_sink sink;
    struct progress progress;
    bool shows_progress;
};

static void produce(void *context, size_t task, struct text *result)
{
    struct round *round = context;
    const struct process *process = round->source->recording->processes.items[task];
    if (round->source->options->skips_cache || !cache_read(process, &round->digester.plan, result))
        digester_make(&round->digester, process, result);
}

static void consume(void *context, size_t task, const struct text *result)
{
    struct round *round = context;
    digest_merge((struct span){(const uint8_t *)result->data, result->size},
                 round->source->recording->processes.items[task], round->sink);
}

static void advance(void *context, double done)
{
    struct round *round = context;
    if (round->shows_progress)
        progress_show(&round->progress, done);
}

static void gather_by_process(struct source *source, struct digest_sink sink)
{
    const struct options *options = source->options;
    struct round round = {.source = source,
                          .digester.plan = {sink.checker, sink.merger, options->disabled_rules,
                                            options->frames, options->apis, options->split},
                          .sink = sink};
    round.shows_progress = progress_begin(&round.progress, NULL, &source->out, source->started);
    workers_run(
        &(struct tasks){source->recording->processes.count, &round, produce, consume, advance});
    progress_end(&round.progress);
    digester_free(&round.digester);
    if (sink.merger)
        summary_merger_finish(sink.merger);
    source->was_replayed = true;
}

static bool divides(const struct source *source)
{
    const struct options *options = source->options;
    const struct recording *recording = source->recording;
    if ((options->program && !source->launcher.has_ended) || recording->imported_into ||
        recording->filter)
        return false;
    return recording->processes.count > 1 || (recording->processes.count && !options->skips_cache &&
                                              cache_exists(recording->processes.items[0]));
}

void gather(struct gathering *gathering, struct source *source, struct checker *checker,
            struct summary *summary)
{
    gathering->merger.summary = summary;
    if (divides(source)) {
        gather_by_process(source, (struct digest_sink){checker, summary ? &gathering->merger : NULL,
                                                       &gathering->loaded});
        return;
    }
    struct observer *observers[2];
    size_t count = 0;
    if (checker)
        observers[count++] = checker_observer(checker);
    if (summary)
        observers[count++] = &summary->view.observer;
    source_replay(source, observers, count);
}

void gathering_free(struct gathering *gathering)
{
    loaded_free(&gathering->loaded);
    summary_merger_free(&gathering->merger);
}
