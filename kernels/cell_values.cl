/* The type and the operations for which common/tmrca/gamma/cell.h is written. It follows this. */

typedef lanes value;
#define v_add(a, b) ((a) + (b))
#define v_sub(a, b) ((a) - (b))
#define v_mul(a, b) ((a) * (b))
#define v_div(a, b) ((a) / (b))
#define v_fma(a, b, c) ((a) * (b) + (c))
#define v_max greater
#define v_min lesser
#define v_constant(x) ((lanes)(x))
#define v_log_ratio(a, b) (to_lanes(as_bits(a) - as_bits(b)) * 0x1p-23f)
