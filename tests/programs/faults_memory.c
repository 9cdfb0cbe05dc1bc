/* Ranges that pass an end or overlap, null and foreign memory, and maps, in OpenCL. */
#include "faults.h"

static const size_t corner[3];

void read_past_the_end(bool faulty)
{
    cl_mem memory = keep(clCreateBuffer(context, 0, SIZE, NULL, NULL)); // related: allocated
    // finds: out-of-bounds
    clEnqueueReadBuffer(queue, memory, CL_TRUE, HALF, HALF + faulty, host, NO_EVENTS);
}

void write_past_the_end(bool faulty)
{
    // finds: out-of-bounds
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, SIZE - 1 + faulty, 1, host, NO_EVENTS);
}

void offset_wraps_round(bool faulty)
{
    size_t offset = faulty ? (size_t)-8 : 8;
    // finds: out-of-bounds
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, 16, host, NO_EVENTS);
}

void copy_past_the_destination(bool faulty)
{
    cl_mem small = keep(clCreateBuffer(context, 0, HALF, NULL, NULL)); // related: allocated
    // finds: out-of-bounds
    clEnqueueCopyBuffer(queue, buffer, small, 0, 0, HALF + faulty, NO_EVENTS);
}

void fill_past_the_end(bool faulty)
{
    // finds: out-of-bounds
    clEnqueueFillBuffer(queue, buffer, &zero, 1, faulty, SIZE, NO_EVENTS);
}

void map_past_the_end(bool faulty)
{
    // finds: out-of-bounds
    void *view = clEnqueueMapBuffer(queue, buffer, 1, CL_MAP_READ, faulty, SIZE, NO_EVENTS, NULL);
    if (view)
        clEnqueueUnmapMemObject(queue, buffer, view, NO_EVENTS);
}

void past_a_sub_buffer_within_its_parent(bool faulty)
{
    cl_mem part = part_of(buffer, 1024, 1024);
    // finds: out-of-bounds
    clEnqueueReadBuffer(queue, part, CL_TRUE, 0, 1024 + faulty, host, NO_EVENTS);
}

/* The last row ends at the last byte, though a whole pitch more would not fit. */
void rectangle_past_the_end(bool faulty)
{
    size_t at[] = {48 + faulty, 60, 0}, area[] = {16, 4, 1};
    // finds: out-of-bounds
    clEnqueueReadBufferRect(queue, buffer, 1, at, corner, area, 64, 0, 0, 0, host, NO_EVENTS);
}

void box_past_the_end(bool faulty)
{
    size_t at[] = {0, 0, 2 + faulty}, box[] = {64, 16, 2};
    // finds: out-of-bounds
    clEnqueueWriteBufferRect(queue, buffer, 1, at, corner, box, 64, 1024, 0, 0, host, NO_EVENTS);
}

/* The bytes would fit: it is the row that is too long. */
void image_row_past_its_width(bool faulty)
{
    cl_mem image = new_image(CL_MEM_OBJECT_IMAGE2D, 16, 16, 0);
    size_t area[] = {16 + faulty, 2, 1};
    // finds: out-of-bounds
    clEnqueueReadImage(queue, image, CL_TRUE, corner, area, 0, 0, host, NO_EVENTS);
}

void image_past_its_depth(bool faulty)
{
    cl_mem image = new_image(CL_MEM_OBJECT_IMAGE3D, 8, 8, 4);
    size_t at[] = {0, 0, 2 + faulty}, box[] = {8, 8, 2};
    // finds: out-of-bounds
    clEnqueueWriteImage(queue, image, CL_TRUE, at, box, 0, 0, host, NO_EVENTS);
}

void image_array_past_its_layers(bool faulty)
{
    cl_mem image = new_image(CL_MEM_OBJECT_IMAGE2D_ARRAY, 8, 8, 3);
    size_t box[] = {8, 8, 3 + faulty};
    // finds: out-of-bounds
    clEnqueueReadImage(queue, image, CL_TRUE, corner, box, 0, 0, host, NO_EVENTS);
}

/* The region counts pixels, of four bytes each. */
void image_copied_past_a_buffer(bool faulty)
{
    cl_mem image = new_image(CL_MEM_OBJECT_IMAGE2D, 32, 32, 0);
    size_t area[] = {32, 32, 1};
    // finds: out-of-bounds
    clEnqueueCopyImageToBuffer(queue, image, buffer, corner, area, faulty ? 4 : 0, NO_EVENTS);
}

void svm_copy_past_the_end(bool faulty)
{
    // related: allocated
    char *block = keep_block(clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0));
    // finds: out-of-bounds
    clEnqueueSVMMemcpy(queue, CL_TRUE, host, block + HALF, HALF + faulty, NO_EVENTS);
}

/* The allocator rounds the size up, so the byte too many harms nothing. */
void svm_fill_past_the_end(bool faulty)
{
    // related: allocated
    char *block = keep_block(clSVMAlloc(context, CL_MEM_READ_WRITE, 100, 0));
    clEnqueueSVMMemFill(queue, block, &zero, 1, 100 + faulty, NO_EVENTS); // finds: out-of-bounds
}

void buffer_write_past_its_svm_source(bool faulty)
{
    char *block = new_block();
    // finds: out-of-bounds
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, HALF + faulty, block + HALF, NO_EVENTS);
}

void copies_to_stack_heap_and_static_memory(void)
{
    char stack[SIZE], *heap = malloc(SIZE), *block = new_block();
    char *places[] = {stack, heap, host};
    for (int i = 0; i < 3; i++) {
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, places[i], NO_EVENTS);
        clEnqueueSVMMemcpy(queue, CL_TRUE, block, places[i], SIZE, NO_EVENTS);
        clEnqueueSVMMemcpy(queue, CL_TRUE, places[i], block, SIZE, NO_EVENTS);
    }
    free(heap);
}

void null_destination(bool faulty)
{
    // finds: null-pointer
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, faulty ? NULL : host, NO_EVENTS);
}

void null_buffer(bool faulty)
{
    // finds: null-pointer
    clEnqueueFillBuffer(queue, faulty ? NULL : buffer, &zero, 1, 0, SIZE, NO_EVENTS);
}

void null_svm_source(bool faulty)
{
    void *block = new_block();
    // finds: null-pointer
    clEnqueueSVMMemcpy(queue, CL_TRUE, block, faulty ? NULL : host, SIZE, NO_EVENTS);
}

void buffer_of_another_context(bool faulty)
{
    cl_context extra = new_context();
    // related: allocated
    cl_mem memory = keep(clCreateBuffer(faulty ? extra : context, 0, SIZE, NULL, NULL));
    clEnqueueFillBuffer(queue, memory, &zero, 1, 0, SIZE, NO_EVENTS); // finds: wrong-memory
    clReleaseContext(extra);
}

void copy_within_a_buffer(bool faulty)
{
    // finds: overlapping-copy
    clEnqueueCopyBuffer(queue, buffer, buffer, 0, HALF - faulty, HALF, NO_EVENTS);
}

void copy_between_sub_buffers(bool faulty)
{
    cl_mem low = part_of(buffer, 0, HALF), high = part_of(buffer, faulty ? 1024 : HALF, HALF);
    clEnqueueCopyBuffer(queue, low, high, 0, 0, HALF, NO_EVENTS); // finds: overlapping-copy
}

/* Columns side by side interleave in memory without sharing a byte. */
void copy_between_columns(bool faulty)
{
    size_t to[] = {16 - faulty, 0, 0}, area[] = {16, 8, 1};
    // finds: overlapping-copy
    clEnqueueCopyBufferRect(queue, buffer, buffer, corner, to, area, 64, 0, 64, 0, NO_EVENTS);
}

void copy_within_an_image(bool faulty)
{
    cl_mem image = new_image(CL_MEM_OBJECT_IMAGE2D, 16, 16, 0);
    size_t to[] = {8 - faulty, 0, 0}, area[] = {8, 8, 1};
    clEnqueueCopyImage(queue, image, image, corner, to, area, NO_EVENTS); // finds: overlapping-copy
}

void copy_within_svm(bool faulty)
{
    char *block = new_block();
    // finds: overlapping-copy
    clEnqueueSVMMemcpy(queue, CL_TRUE, block, block + HALF - faulty, HALF, NO_EVENTS);
}

void launch_while_mapped_for_writing(bool faulty)
{
    cl_kernel kernel = kernel_on("inspect", buffer);
    // related
    void *view = clEnqueueMapBuffer(queue, buffer, 1, CL_MAP_WRITE, 0, SIZE, NO_EVENTS, NULL);
    if (!faulty)
        clEnqueueUnmapMemObject(queue, buffer, view, NO_EVENTS);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // finds: missing-unmap
    if (faulty)
        clEnqueueUnmapMemObject(queue, buffer, view, NO_EVENTS);
}

void write_while_mapped_for_reading(bool faulty)
{
    cl_mem from = faulty ? other_buffer : buffer, to = faulty ? buffer : other_buffer;
    // related
    void *view = clEnqueueMapBuffer(queue, buffer, 1, CL_MAP_READ, 0, SIZE, NO_EVENTS, NULL);
    clEnqueueCopyBuffer(queue, from, to, 0, 0, SIZE, NO_EVENTS); // finds: missing-unmap
    clEnqueueUnmapMemObject(queue, buffer, view, NO_EVENTS);
}

void released_while_mapped(bool faulty)
{
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    // related
    void *view = clEnqueueMapBuffer(queue, memory, 1, CL_MAP_READ, 0, SIZE, NO_EVENTS, NULL);
    if (!faulty)
        clEnqueueUnmapMemObject(queue, memory, view, NO_EVENTS);
    clReleaseMemObject(memory); // finds: missing-unmap
}

void svm_filled_while_mapped(bool faulty)
{
    void *block = new_block();
    clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, block, SIZE, NO_EVENTS); // related
    if (!faulty)
        clEnqueueSVMUnmap(queue, block, NO_EVENTS);
    clEnqueueSVMMemFill(queue, block, &zero, 1, SIZE, NO_EVENTS); // finds: missing-unmap
    if (faulty)
        clEnqueueSVMUnmap(queue, block, NO_EVENTS);
}

/* The way that vendors recommend to get pinned memory. */
void mapped_buffer_as_staging_memory(void)
{
    cl_mem pinned = keep(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, SIZE, NULL, NULL));
    void *view = clEnqueueMapBuffer(queue, pinned, 1, CL_MAP_WRITE, 0, SIZE, NO_EVENTS, NULL);
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, view, NO_EVENTS);
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, view, NO_EVENTS);
    clEnqueueUnmapMemObject(queue, pinned, view, NO_EVENTS);
}

void halves_mapped_at_once(void)
{
    void *low = clEnqueueMapBuffer(queue, buffer, 1, CL_MAP_WRITE, 0, HALF, NO_EVENTS, NULL);
    void *high = clEnqueueMapBuffer(queue, buffer, 1, CL_MAP_WRITE, HALF, HALF, NO_EVENTS, NULL);
    clEnqueueUnmapMemObject(queue, buffer, low, NO_EVENTS);
    clEnqueueUnmapMemObject(queue, buffer, high, NO_EVENTS);
}
