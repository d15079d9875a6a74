/* What must still be done when the program exits, or a signal that can be caught ends it. */
#ifndef COALPIPE_BASE_EXIT_HANDLER_H
#define COALPIPE_BASE_EXIT_HANDLER_H

/* Zeroed but for `run`, and static. It may call only what a signal handler may. */
struct exit_handler {
    void (*run)(void);
    struct exit_handler *next;
};

/* Adding an act again does nothing. Call from one thread. */
void exit_handler_add(struct exit_handler *act);

#endif
