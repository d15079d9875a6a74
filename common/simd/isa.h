/* The instruction set, chosen at run time.
 *
 * A file called NAME.simd.c is compiled once for each set and defines ISA_NAME(symbol). Its header
 * declares the variants with ISA_DECLARE, and callers pick one with ISA_SELECT. The baseline is
 * SSE2 on x86-64 and NEON on 64-bit Arm. */
#ifndef COALPIPE_SIMD_ISA_H
#define COALPIPE_SIMD_ISA_H

enum isa { ISA_BASE, ISA_AVX2, ISA_AVX512 };

/* The widest set that this processor runs; it runs all narrower ones too. */
enum isa isa_widest(void);
/* The widest set, or a narrower one that the environment variable COALPIPE_ISA names. */
enum isa isa_chosen(void);
const char *isa_name(enum isa isa);

#define ISA_PASTE(symbol, isa) symbol##_##isa
#define ISA_EXPAND(symbol, isa) ISA_PASTE(symbol, isa)
#define ISA_NAME(symbol) ISA_EXPAND(symbol, ISA)

/* `type` is a function type or an object type; ISA_SELECT yields a pointer to one. */
#define ISA_DECLARE(type, symbol) extern type symbol##_base, symbol##_avx2, symbol##_avx512
#ifdef __x86_64__
#define ISA_SELECT(symbol, isa)                                                                    \
    ((isa) == ISA_AVX512 ? &symbol##_avx512 : (isa) == ISA_AVX2 ? &symbol##_avx2 : &symbol##_base)
#else
#define ISA_SELECT(symbol, isa) ((void)(isa), &symbol##_base)
#endif

#endif
