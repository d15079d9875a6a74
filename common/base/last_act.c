#include "base/last_act.h"

#include <signal.h>
#include <stdlib.h>

#include "base/memory.h"

static struct last_act *acts;

static void run_acts(void)
{
    for (const struct last_act *act = acts; act; act = act->next) act->run();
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

void last_act_add(struct last_act *act)
{
    for (const struct last_act *added = acts; added; added = added->next)
        if (added == act) return;
    if (!acts) install_handlers();
    act->next = acts;
    acts = act;
}
