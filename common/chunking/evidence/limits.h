/* Made by tools/fit/guards.sh. */
#define DOUBLED_LOG_CHANCE (-7.0)
