/* What every kernel shares. One source serves processors and GPUs; the host defines its shape:
 *
 *   VEC         sites in a work-item's vector: the SIMD width on a processor, 1 on a GPU
 *   GROUP_SIZE  work-items in a group: 1 on a processor. On a GPU neighbours take neighbouring
 *               sites, so that reads and writes coalesce.
 *   SPAN        sites of a line that one group covers
 *
 * The pair tower's sites are bins. Kernels that walk along a chunk have pairs in their lanes
 * instead; see image.cl.
 *
 * Intel's FPGA compiler reserves the word `channel`, so nothing may have that name.
 *
 * A tensor is a stack of lines of `pitch` floats, one for each channel of each row, with a spare
 * line before them and more after. Kernels work in whole vectors, so a line holds arbitrary finite
 * values past its length, which never reach a site within it. A gradient is zero there. */

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#if VEC == 1
#define VECTOR(type) type
#define load(from) (*(from))
#define store(value, to) (*(to) = (value))
#define any_lane(condition) (condition)
#else
#define VECTOR(type) JOIN(type, VEC)
#define load(from) JOIN(vload, VEC)(0, from)
#define store(value, to) JOIN(vstore, VEC)(value, 0, to)
#define any_lane any
#endif

typedef VECTOR(float) lanes;
typedef VECTOR(int) ints; /* also what comparisons give, for ?: and any_lane */
#define as_lanes VECTOR(as_float)
#define as_bits VECTOR(as_int)
#define to_lanes VECTOR(convert_float)
#define to_ints VECTOR(convert_int)

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define FOR_UNROLLED _Pragma("unroll") for

#define STRIDE (VEC * GROUP_SIZE)
#define ITEM ((int)get_local_id(0))
#define GROUP(dimension) ((int)get_group_id(dimension))
#define GROUPS(dimension) ((int)get_num_groups(dimension))
#define LINE(tensor, index) ((tensor) + ((long)(index) + 1) * pitch)

/* This work-item's share of a whole line, and of the span that the grid's second axis names. */
#define FOR_LINE(s, length) for (int s = ITEM * VEC; s < (length); s += STRIDE)
#define FOR_SPAN(s, length)                                                                        \
    for (int s = GROUP(1) * SPAN + ITEM * VEC, end = min((GROUP(1) + 1) * SPAN, length); s < end;  \
         s += STRIDE)

constant float lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* `value`, the vector at site `s`, with zeros from `length` on. */
INLINE lanes within(lanes value, int s, int length)
{
    return load(lane_numbers) < (float)(length - s) ? value : (lanes)0;
}

/* ReLU if `least` is 0, and nothing if it is INT_MIN. Comparing the bits as integers leaves a
 * processor's floating-point units to the multiplications. */
INLINE lanes rectify(lanes value, int least)
{
    return as_lanes(as_bits(value) > least ? as_bits(value) : least);
}

/* These two give `b` if either is NaN. */
INLINE lanes lesser(lanes a, lanes b)
{
    return a < b ? a : b;
}

INLINE lanes greater(lanes a, lanes b)
{
    return a > b ? a : b;
}

INLINE lanes one_if(ints condition)
{
    return condition ? (lanes)1 : (lanes)0;
}

INLINE ints gather(global const int *from, ints index)
{
    int values[VEC];
    store(index, values);
    FOR_UNROLLED (int i = 0; i < VEC; i++) values[i] = from[values[i]];
    return load(values);
}

INLINE lanes gather_floats(global const float *from, ints index)
{
    return as_lanes(gather((global const int *)from, index));
}

INLINE float lane_sum(lanes value)
{
#if VEC == 16
    float4 four = (value.lo + value.hi).lo + (value.lo + value.hi).hi;
#elif VEC == 8
    float4 four = value.lo + value.hi;
#elif VEC == 4
    float4 four = value;
#else
    float4 four = (float4)(value, 0, 0, 0);
#endif
    return (four.x + four.z) + (four.y + four.w);
}

/* The sum over the group, for all of its work-items. `scratch` holds GROUP_SIZE floats. */
INLINE float group_sum(float value, local float *scratch)
{
#if GROUP_SIZE > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[ITEM] = value;
    for (int apart = GROUP_SIZE / 2; apart > 0; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ITEM < apart) scratch[ITEM] += scratch[ITEM + apart];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    value = scratch[0];
#endif
    return value;
}

/* Add up the rows of a table of partial sums, always in the same order. */
KERNEL sum_rows(global const float *partial, int rows, int count, global float *sums, int first)
{
    int i = (int)get_global_id(0);
    if (i >= count) return;
    float sum = 0;
#pragma unroll 16
    for (int row = 0; row < rows; row++) sum += partial[(long)row * count + i];
    sums[first + i] = sum;
}
