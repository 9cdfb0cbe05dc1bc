/* Polls of events that a user event holds back. Each scenario prints how many it made. */
#include "faults.h"

#include <signal.h>

static long polls;

static cl_int poll_once(cl_event event)
{
    cl_int state = -1;
    polls++;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state;
}

static cl_event new_gate(void)
{
    return *new_event() = clCreateUserEvent(context, NULL);
}

static long wanted(void)
{
    return strtol(getenv("POLLS"), NULL, 10);
}

/* Only the poll that finds it complete orders the two fills. */
void spin(void)
{
    cl_event gate = new_gate(), *filled = new_event();
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, 1, &gate, filled);
    clFlush(queue);
    for (long i = wanted(); i > 0; i--)
        REQUIRE(poll_once(*filled) > CL_COMPLETE);
    clSetUserEventStatus(gate, CL_COMPLETE);
    while (poll_once(*filled) != CL_COMPLETE)
        continue;
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS);
    printf("%ld\n", polls);
}

void spin_until_killed(void)
{
    cl_event gate = new_gate();
    for (long i = wanted(); i > 0; i--)
        poll_once(gate);
    raise(SIGKILL);
}

void many_in_turn(void)
{
    enum { COUNT = 300 };
    cl_event gates[COUNT];
    for (int i = 0; i < COUNT; i++)
        gates[i] = clCreateUserEvent(context, NULL);
    for (long i = 0; i < wanted(); i++)
        poll_once(gates[i % COUNT]);
    for (int i = 0; i < COUNT; i++) {
        clSetUserEventStatus(gates[i], CL_COMPLETE);
        clReleaseEvent(gates[i]);
    }
    printf("%ld\n", polls);
}

/* The driver's own function changes the state, so that no other call lies between the polls. */
void changes_and_other_questions(void)
{
    cl_event first = new_gate(), second = new_gate();
    for (int i = 0; i < 10; i++) {
        poll_once(first);
        poll_once(second);
    }
    DRIVER(first)->clSetUserEventStatus(first, CL_COMPLETE);
    DRIVER(second)->clSetUserEventStatus(second, -1);
    cl_long roomy = -1;
    clGetEventInfo(first, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof roomy, &roomy, NULL);
    poll_once(second);
    cl_uint count;
    for (int i = 0; i < 3; i++)
        clGetEventInfo(first, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL);
}

void poll_after_release(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    DRIVER(gate)->clRetainEvent(gate);
    for (int i = 0; i < 10; i++)
        poll_once(gate);
    clReleaseEvent(gate);
    poll_once(gate);
}
