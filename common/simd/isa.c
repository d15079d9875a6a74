#include "simd/isa.h"

#include <stdlib.h>
#include <string.h>

enum isa isa_widest(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
        return ISA_BASE;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return ISA_AVX2;
    return ISA_AVX512;
#else
    return ISA_BASE;
#endif
}

enum isa isa_chosen(void)
{
    const char *asked = getenv("COALPIPE_ISA");
    enum isa widest = isa_widest();
    for (enum isa isa = ISA_BASE; asked && isa < widest; isa++)
        if (!strcmp(asked, isa_name(isa))) return isa;
    return widest;
}

const char *isa_name(enum isa isa)
{
    static const char *const names[] = {"base", "avx2", "avx512"};
    return names[isa];
}
