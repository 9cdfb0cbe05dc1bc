/* Work on two streams, and each of the things that order it or only seem to. */
#include "faults.cuh"

#include <semaphore.h>

SCENARIO kernel_before_its_upload(bool faulty)
{
    cudaMemcpyAsync(buffer, pinned, SIZE, UP, stream); // related
    cudaEventRecord(event, stream);
    if (!faulty)
        cudaStreamWaitEvent(other_stream, event);
    // finds: race
    // says: modify
    modify<<<1, 1, 0, other_stream>>>(buffer);
}

SCENARIO two_kernels(bool faulty)
{
    modify<<<1, 1, 0, stream>>>(buffer);                         // related
    modify<<<1, 1, 0, faulty ? other_stream : stream>>>(buffer); // finds: possible-race
}

SCENARIO halves_on_two_streams(bool faulty)
{
    cudaMemsetAsync(buffer, 0, HALF + faulty, stream);     // related
    cudaMemsetAsync(buffer + HALF, 1, HALF, other_stream); // finds: race
}

/* A wait binds to the record that is current when it is called. */
SCENARIO event_recorded_too_early(bool faulty)
{
    cudaEventRecord(event, stream);
    cudaMemsetAsync(buffer, 0, SIZE, stream); // related
    if (!faulty)
        cudaEventRecord(event, stream);
    cudaStreamWaitEvent(other_stream, event);
    cudaEventRecord(event, stream);
    // finds: race
    // says: cudaMemcpyAsync
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, other_stream);
}

SCENARIO wait_for_the_wrong_stream(bool faulty)
{
    cudaMemsetAsync(buffer, 0, SIZE, stream); // related
    cudaStreamSynchronize(faulty ? other_stream : stream);
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, other_stream); // finds: race
}

SCENARIO wait_for_the_device(bool faulty)
{
    cudaMemsetAsync(buffer, 0, SIZE, stream); // related
    if (!faulty)
        cudaDeviceSynchronize();
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, other_stream); // finds: race
}

SCENARIO wait_for_an_event()
{
    cudaMemsetAsync(buffer, 0, SIZE, stream);
    cudaEventRecord(event, stream);
    cudaEventSynchronize(event);
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, other_stream);
}

SCENARIO poll_of_the_wrong_event(bool faulty)
{
    cudaMemsetAsync(buffer, 0, SIZE, stream); // related
    cudaEventRecord(event, faulty ? other_stream : stream);
    while (cudaEventQuery(event) == cudaErrorNotReady)
        cudaGetLastError();
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, other_stream); // finds: race
}

SCENARIO poll_of_a_stream()
{
    cudaMemsetAsync(buffer, 0, SIZE, stream);
    while (cudaStreamQuery(stream) == cudaErrorNotReady)
        cudaGetLastError();
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, other_stream);
}

SCENARIO stream_after_the_legacy_stream(bool faulty)
{
    cudaMemset(buffer, 0, SIZE);                                                    // related
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, faulty ? stream : blocking_stream); // finds: race
}

SCENARIO legacy_stream_after_a_stream(bool faulty)
{
    cudaMemsetAsync(buffer, 0, SIZE, faulty ? stream : blocking_stream); // related
    // finds: race
    // says: cudaMemcpy
    cudaMemcpy(pageable, buffer, SIZE, DOWN);
}

SCENARIO legacy_stream_between_two_streams(bool faulty)
{
    cudaMemsetAsync(buffer, 0, SIZE, blocking_stream); // related
    if (!faulty)
        modify<<<1, 1>>>(other_buffer);
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, other_blocking_stream); // finds: race
}

/* Of the copies that are not called Async, one within the device does not wait. */
SCENARIO copy_within_the_device(bool faulty)
{
    cudaMemcpy(faulty ? other_buffer : pageable, buffer, SIZE, faulty ? ACROSS : DOWN); // related
    cudaMemsetAsync(buffer, 0, SIZE, stream); // finds: race
}

/* It returns once the bytes are staged, which may be before they have arrived. */
SCENARIO upload_from_pageable_memory(bool faulty)
{
    cudaMemcpy(buffer, faulty ? pageable : pinned, SIZE, UP);    // related
    cudaMemcpyAsync(other_buffer, buffer, SIZE, ACROSS, stream); // finds: race
}

SCENARIO pageable_source_used_again_at_once()
{
    cudaMemcpy(buffer, pageable, SIZE, UP);
    cudaMemcpyAsync(pageable, other_buffer, SIZE, DOWN, stream);
}

SCENARIO pinned_source_used_again_at_once(bool faulty)
{
    cudaMemcpyAsync(buffer, pinned, SIZE, UP, stream); // related
    // finds: race
    cudaMemcpyAsync(faulty ? pinned : other_pinned, other_buffer, SIZE, DOWN, other_stream);
}

static void post(void *semaphore)
{
    sem_post((sem_t *)semaphore);
}

SCENARIO host_function_within_a_chain()
{
    static sem_t done;
    sem_init(&done, 0, 0);
    cudaMemsetAsync(buffer, 0, SIZE, stream);
    cudaLaunchHostFunc(stream, post, &done);
    follow(other_stream, stream);
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, other_stream);
    cudaStreamSynchronize(other_stream);
    SUCCEED(sem_trywait(&done));
}

SCENARIO host_function_that_wakes_the_host()
{
    static sem_t done;
    sem_init(&done, 0, 0);
    cudaMemsetAsync(buffer, 0, SIZE, stream);
    cudaLaunchHostFunc(stream, post, &done);
    SUCCEED(sem_wait(&done));
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, other_stream);
}
