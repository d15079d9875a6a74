/* What must still be done when the program exits, or a signal that can be caught ends it. */
#ifndef COALPIPE_BASE_LAST_ACT_H
#define COALPIPE_BASE_LAST_ACT_H

/* Zeroed but for `run`, and static. It may call only what a signal handler may. */
struct last_act {
    void (*run)(void);
    struct last_act *next;
};

/* Adding an act again does nothing. Call from one thread. */
void last_act_add(struct last_act *act);

#endif
