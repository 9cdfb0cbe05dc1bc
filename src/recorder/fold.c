#include "recorder/fold.h"

void fold_start(unsigned slot, uint32_t kind, uint32_t status)
{
    struct record record = settings.folds ? record_begin(sizeof(struct record_count), RECORD_SLACK)
                                          : (struct record){0};
    if (!record.start)
        return;
    struct record_count *count = (struct record_count *)record.start;
    count->kind = kind;
    count->status = status;
    this_thread->folds[slot % THREAD_FOLD_SLOTS] = count;
    record_publish(this_thread, record, RECORD_COUNT);
}
