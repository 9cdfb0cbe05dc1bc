#include "model/order/events.h"

#include "model/order/conflicts.h"

bool events_join(struct space *space, struct object *event)
{
    if (event->is_latch && event->is_blank) {
        event->command = order_new_gate(&space->order);
        event->is_blank = false;
    }
    if (event->command)
        order_join_command(&space->order, event->command);
    return event->command || event->is_blank;
}

bool events_join_for_host(struct space *space, struct object *event)
{
    bool awaits_signal = event->is_blank || command_is_closed_gate(event->command);
    return !(event->is_latch && awaits_signal) && events_join(space, event);
}

static void bind(struct object *event, struct command *command)
{
    struct command *old = event->command;
    event->command = command_hold(command);
    event->is_blank = false;
    command_drop(old);
}

void events_record(struct action *action, struct object *event, struct command *command)
{
    if (command_is_closed_gate(event->command)) {
        if (command)
            order_relay_gate(&action->space->order, event->command, command);
        conflicts_open_gate(action, event->command, !command);
    } else if (event->is_latch && event->command) {
        /* It is signalled already, so those who wait for it do not wait for this command. */
        return;
    }
    bind(event, command);
}

void events_complete(struct action *action, struct object *event, bool aborts)
{
    if (event->is_latch && event->is_blank) {
        event->command = order_new_gate(&action->space->order);
        event->is_blank = false;
    }
    if (command_is_closed_gate(event->command))
        conflicts_open_gate(action, event->command, aborts);
}

/* Those who wait for a signal go on waiting. */
void events_reset(struct object *event)
{
    if (command_is_closed_gate(event->command))
        return;
    bind(event, NULL);
    event->is_blank = true;
}
