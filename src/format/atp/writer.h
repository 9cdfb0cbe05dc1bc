/* Writes a finished recording of one process, a thread at a time. Times are nanoseconds on any one
 * clock. A failure to write is kept for writer_close. */
#ifndef FORMAT_ATP_WRITER_H
#define FORMAT_ATP_WRITER_H

#include <stdio.h>

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "format/layout.h"

typedef ARRAY(uint8_t) byte_array;

/* Adds zeros if `data` is NULL. */
void bytes_add(byte_array *bytes, const void *data, size_t size);
/* Adds an attachment to a record's bytes. It is cut to what a record has room for. */
void bytes_attach(byte_array *record, unsigned owner, const void *data, size_t size, bool is_cut);

struct writer {
    const char *folder;
    int failure; /* the first errno */
    FILE *table, *segment;
    struct map entries;
    uint32_t entry_count, segment_number, segment_size;
    struct chunk_header header;
    byte_array chunk;
    uint64_t calls, base_time; /* of the thread */
    uint64_t first_time, last_time;
    int32_t first_tid;
};

struct written_run {
    const char *command;
    int64_t date; /* in seconds */
    enum stack_level stacks;
};

/* Borrows the name of the folder, which is empty. */
void writer_open(struct writer *writer, const char *folder);
bool writer_close(struct writer *writer, struct written_run run, struct error *error);

/* Each returns the number of the table's entry. Equal ones are stored once. */
uint32_t writer_entry(struct writer *writer, enum table_kind kind, const void *data, size_t size);
uint32_t writer_text(struct writer *writer, enum table_kind kind, const char *text);
void writer_schema(struct writer *writer, const char *api, const char *text, uint32_t first_kind);

void writer_begin_thread(struct writer *writer, int32_t tid);
void writer_end_thread(struct writer *writer);
/* Gives the next call a stack or a site. */
void writer_annotate(struct writer *writer, enum record_kind kind, uint32_t entry);
void writer_count(struct writer *writer, uint32_t kind, uint32_t status, uint32_t count);
void writer_note(struct writer *writer, uint32_t kind, uint64_t time, const byte_array *bytes);
/* Returns the call's number in its thread. */
uint64_t writer_call(struct writer *writer, uint32_t kind, uint64_t begin, const byte_array *entry,
                     uint64_t end, const byte_array *exit);

#endif
