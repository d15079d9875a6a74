/* Made by tools/fit/guards.sh. */
#define DOUBLED_LOG_CHANCE (-6.3)
#define FILTERED_LOG_CHANCE (-2.5)
#define THINNED_EXCESS (2.05)
#define CLUSTERED_RATIO (4.9)
#define LINKAGE_NE_FACTOR (1.10)
