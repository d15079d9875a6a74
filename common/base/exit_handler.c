#include "base/exit_handler.h"

#include <signal.h>
#include <stdlib.h>

#include "base/memory.h"

static struct exit_handler *acts;

static void run_acts(void)
{
    for (const struct exit_handler *act = acts; act; act = act->next) act->run();
}

static void run_and_die(int number)
{
    run_acts();
    signal(number, SIG_DFL);
    raise(number);
}

static void install_handlers(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    atexit(run_acts);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], run_and_die) == SIG_IGN) signal(fatal[i], SIG_IGN);
}

void exit_handler_add(struct exit_handler *act)
{
    for (const struct exit_handler *added = acts; added; added = added->next)
        if (added == act) return;
    if (!acts) install_handlers();
    act->next = acts;
    acts = act;
}
