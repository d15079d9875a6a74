/* Made by tools/fit/guards.sh. */
#define DOUBLED_LOG_CHANCE (-7.0)
#define FILTERED_LOG_CHANCE (-5.0)
#define THINNED_EXCESS (1.5)
#define CLUSTERED_RATIO (5.0)
#define LINKAGE_NE_FACTOR (1.0)
