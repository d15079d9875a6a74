/* In place of libFuzzer, for any compiler: replay --target=NAME FILE... */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/targets.h"

int main(int argc, char **argv)
{
    static uint8_t data[1 << 20];
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 2; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        INSIST(file);
        size_t size = fread(data, 1, sizeof data, file);
        INSIST(feof(file) && fclose(file) == 0);
        LLVMFuzzerTestOneInput(data, size);
    }
    return EXIT_SUCCESS;
}
