/* Vectors of the width that the file is compiled for; see isa.h. Every operation here, like the
 * operators on these types, gives the same bits on every instruction set. */
#ifndef COALPIPE_SIMD_LANES_H
#define COALPIPE_SIMD_LANES_H

#include <stdint.h>

#if defined(__AVX__)
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h> /* a small part of immintrin.h, which is slow to compile */
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "coalpipe needs x86-64 or 64-bit Arm"
#endif

#if defined(__AVX512F__)
#define X86(operation) _mm512_##operation
enum { LANES = 16 };
#elif defined(__AVX2__)
#define X86(operation) _mm256_##operation
enum { LANES = 8 };
#else
#define X86(operation) _mm_##operation
enum { LANES = 4 };
#endif

/* Any suitably long array of the element type may be accessed as these, aligned or not. */
#define VECTOR_OF(type) __attribute__((vector_size(LANES * sizeof(type)), aligned(1), may_alias))
typedef float floats VECTOR_OF(float);
typedef int32_t ints VECTOR_OF(int32_t);
typedef uint32_t words VECTOR_OF(uint32_t);
typedef uint16_t halves VECTOR_OF(uint32_t); /* twice as many as the lanes */

#define INLINE static inline __attribute__((always_inline))

INLINE floats splat(float number)
{
    return number - (floats){0};
}

/* `a` where a comparison gave true, and elsewhere `b`. */
INLINE floats lanes_select(ints where, floats a, floats b)
{
    return (floats)(((ints)a & where) | ((ints)b & ~where));
}

/* These two give `b` if either is NaN. */
INLINE floats lanes_max(floats a, floats b)
{
#ifdef __x86_64__
    return X86(max_ps)(a, b);
#else
    return vbslq_f32(vcgtq_f32(a, b), a, b);
#endif
}

INLINE floats lanes_min(floats a, floats b)
{
#ifdef __x86_64__
    return X86(min_ps)(a, b);
#else
    return vbslq_f32(vcltq_f32(a, b), a, b);
#endif
}

#if defined(__x86_64__) && !defined(__FMA__)
/* The product of two floats is exact in a double. Rounding the sum to odd there makes the second
 * rounding, to float, give what a single one would (Boldo and Melquiond 2008). */
INLINE __m128 fused_low_half(__m128 a, __m128 b, __m128 c)
{
    __m128d product = _mm_cvtps_pd(a) * _mm_cvtps_pd(b), addend = _mm_cvtps_pd(c);
    __m128d sum = product + addend, part = sum - product;
    __m128d error = (product - (sum - part)) + (addend - part);
    __m128i inexact = _mm_srli_epi64((__m128i)_mm_cmplt_pd((__m128d){0}, error * error), 63);
    __m128i too_large = _mm_srli_epi64((__m128i)sum ^ (__m128i)error, 63) & inexact;
    return _mm_cvtpd_ps((__m128d)(((__m128i)sum - too_large) | inexact));
}
#endif

/* a·b + c, rounded once. */
INLINE floats lanes_fma(floats a, floats b, floats c)
{
#if defined(__FMA__)
    return X86(fmadd_ps)(a, b, c);
#elif defined(__x86_64__)
    __m128 high = fused_low_half(_mm_movehl_ps(a, a), _mm_movehl_ps(b, b), _mm_movehl_ps(c, c));
    return _mm_movelh_ps(fused_low_half(a, b, c), high);
#else
    return vfmaq_f32(c, a, b);
#endif
}

/* The natural logarithm of positive, normal numbers, to seven digits: with x = m·2^e and m near 1,
 * it is e·ln 2 + 2·atanh((m − 1) / (m + 1)). */
INLINE floats lanes_log(floats x)
{
    ints exponent = ((ints)x - (ints)splat(0.70710678F)) >> 23;
    floats m = (floats)((words)x - ((words)exponent << 23)), s = (m - 1) / (m + 1), q = s * s;
    floats series = 2 + q * (2 / 3.0F + q * (2 / 5.0F + q * (2 / 7.0F)));
    return __builtin_convertvector(exponent, floats) * 0.69314718F + s * series;
}

/* Two to the power of numbers from -126 to 127, to five digits. */
INLINE floats lanes_exp2(floats x)
{
    ints whole = __builtin_convertvector(x + 127.5F, ints);
    floats f = (x - __builtin_convertvector(whole - 127, floats)) * 0.69314718F;
    floats series = 1 + f * (1 + f * (1 / 2.0F + f * (1 / 6.0F + f * (1 / 24.0F + f / 120))));
    return series * (floats)(whole << 23);
}

INLINE floats lanes_sqrt(floats x)
{
#ifdef __x86_64__
    return X86(sqrt_ps)(x);
#else
    return vsqrtq_f32(x);
#endif
}

/* sum + number in the lanes of `bits` that share a bit with `bit`, which has one; else sum. */
INLINE floats lanes_add_where(floats sum, words bits, uint32_t bit, float number)
{
#ifdef __AVX512F__
    __mmask16 where = _mm512_test_epi32_mask((__m512i)bits, _mm512_set1_epi32((int)bit));
    return _mm512_mask_add_ps(sum, where, sum, splat(number));
#else
    return sum + (floats)(((bits & bit) == bit) & (ints)splat(number));
#endif
}

/* In each lane, the entry of `table` that the two lowest bits of `index` choose. */
INLINE floats lanes_lookup(const float table[4], words index)
{
#if defined(__AVX512F__)
    return _mm512_permutevar_ps(_mm512_broadcast_f32x4(_mm_loadu_ps(table)), (__m512i)index);
#elif defined(__AVX2__)
    return _mm256_permutevar_ps(_mm256_loadu2_m128(table, table), (__m256i)index);
#elif defined(__aarch64__)
    words bytes = (index & 3) * 0x04040404 + 0x03020100;
    return (floats)vqtbl1q_u8(vld1q_u8((const uint8_t *)table), (uint8x16_t)bytes);
#else
    return (floats){table[index[0] & 3], table[index[1] & 3], table[index[2] & 3],
                    table[index[3] & 3]};
#endif
}

/* Likewise by the four lowest bits: the sum of an entry of each table, by two bits each. */
INLINE floats lanes_lookup_sum(const float tables[2][4], words index)
{
#ifdef __AVX512F__
    const words all = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    floats sums =
        _mm512_broadcast_f32x4(_mm_loadu_ps(tables[0])) + lanes_lookup(tables[1], all >> 2);
    return _mm512_permutexvar_ps((__m512i)index, sums);
#else
    return lanes_lookup(tables[0], index) + lanes_lookup(tables[1], index >> 2);
#endif
}

/* The top bit of each byte. */
INLINE uint64_t lanes_top_bits(words bits)
{
#if defined(__AVX512F__)
    return _mm512_movepi8_mask((__m512i)bits);
#elif defined(__x86_64__)
    return (uint32_t)X86(movemask_epi8)((__typeof__(X86(set1_epi8)(0)))bits);
#else
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t set = vandq_u8(vcltzq_s8((int8x16_t)bits), weights);
    return vaddv_u8(vget_low_u8(set)) | (uint64_t)vaddv_u8(vget_high_u8(set)) << 8;
#endif
}

/* The top bit of each two bytes. */
INLINE uint64_t lanes_top_bits_16(words bits)
{
#if defined(__AVX512F__)
    return _mm512_movepi16_mask((__m512i)bits);
#elif defined(__AVX2__)
    __m128i high = _mm256_extracti128_si256((__m256i)bits, 1);
    return (uint32_t)_mm_movemask_epi8(
        _mm_packs_epi16(_mm256_castsi256_si128((__m256i)bits), high));
#elif defined(__x86_64__)
    return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16((__m128i)bits, (__m128i){0}));
#else
    const uint16x8_t weights = {1, 2, 4, 8, 16, 32, 64, 128};
    return vaddvq_u16(vandq_u16(vcltzq_s16((int16x8_t)bits), weights));
#endif
}

/* The upper 16 bits of each product. */
INLINE halves lanes_multiply_high(halves a, halves b)
{
#ifdef __x86_64__
    typedef __typeof__(X86(set1_epi8)(0)) whole;
    return (halves)X86(mulhi_epu16)((whole)a, (whole)b);
#else
    uint32x4_t low = vmull_u16(vget_low_u16(a), vget_low_u16(b));
    return vuzp2q_u16((uint16x8_t)low, (uint16x8_t)vmull_high_u16(a, b));
#endif
}

/* How many bits each lane has set. */
INLINE ints lanes_count_bits(words bits)
{
#if defined(__AVX2__)
    typedef __typeof__(X86(set1_epi8)(0)) bytes;
    static const uint64_t in_nibble[8] = {
        0x0302020102010100, 0x0403030203020201, 0x0302020102010100, 0x0403030203020201,
        0x0302020102010100, 0x0403030203020201, 0x0302020102010100, 0x0403030203020201};
    const bytes table = (bytes)(*(const words *)in_nibble);
    bytes low = X86(shuffle_epi8)(table, (bytes)(bits & 0x0F0F0F0F));
    bytes high = X86(shuffle_epi8)(table, (bytes)(bits >> 4 & 0x0F0F0F0F));
    bytes pairs = X86(maddubs_epi16)(low + high, X86(set1_epi8)(1));
    return (ints)X86(madd_epi16)(pairs, X86(set1_epi16)(1));
#else
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F;
    bits += bits >> 8;
    return (ints)((bits + (bits >> 16)) & 0x3F);
#endif
}

/* Transpose a square of words: interleaving the two halves of its rows, once for each bit of a
 * row's number, swaps that number with the lane's. */
INLINE void lanes_transpose(words rows[LANES])
{
#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (words){__VA_ARGS__})
#endif
#define ZIP_2(i) (i), (i) + LANES, (i) + 1, (i) + 1 + LANES
#if defined(__AVX512F__)
#define ZIP(i) ZIP_2(i), ZIP_2((i) + 2), ZIP_2((i) + 4), ZIP_2((i) + 6)
#elif defined(__AVX2__)
#define ZIP(i) ZIP_2(i), ZIP_2((i) + 2)
#else
#define ZIP(i) ZIP_2(i)
#endif
#pragma GCC unroll 4
    for (int bit = 1; bit < LANES; bit *= 2) {
        words zipped[LANES];
#pragma GCC unroll 8
        for (int i = 0; i < LANES; i += 2) {
            words upper = rows[i / 2], lower = rows[(i + LANES) / 2];
            zipped[i] = SHUFFLE(upper, lower, ZIP(0));
            zipped[i + 1] = SHUFFLE(upper, lower, ZIP(LANES / 2));
        }
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) rows[i] = zipped[i];
    }
}

/* Store values that fit as 16 or as 8 bits each. */
INLINE void lanes_store_16(uint16_t *to, ints values)
{
    typedef uint16_t narrow VECTOR_OF(uint16_t);
#if defined(__AVX2__) && !defined(__AVX512F__)
    __m128i high = _mm256_extracti128_si256((__m256i)values, 1);
    *(narrow *)to = (narrow)_mm_packus_epi32(_mm256_castsi256_si128((__m256i)values), high);
#else
    *(narrow *)to = __builtin_convertvector(values, narrow);
#endif
}

INLINE void lanes_store_8(uint8_t *to, ints values)
{
#if defined(__AVX512F__)
    _mm_storeu_si128((__m128i *)to, _mm512_cvtepi32_epi8((__m512i)values));
#elif defined(__AVX2__)
    __m128i narrow;
    lanes_store_16((uint16_t *)&narrow, values);
    _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(narrow, narrow));
#else
    typedef uint8_t narrow VECTOR_OF(uint8_t);
    *(narrow *)to = __builtin_convertvector(values, narrow);
#endif
}

#endif
