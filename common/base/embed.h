/* EMBED(name, "path") puts a file, named from the project's root, into the program as the bytes
 * from `name` up to `name_end`, followed by a NUL. Say in the folder's build.mk that the object
 * depends on the file. */
#ifndef COALPIPE_BASE_EMBED_H
#define COALPIPE_BASE_EMBED_H

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.balign 64\n" #name ":\n.incbin \"" path "\"\n" #name           \
            "_end:\n.byte 0\n.popsection");                                                        \
    extern const char name[] __attribute__((visibility("hidden"))); /* NOLINT: a declarator */     \
    extern const char name##_end[] __attribute__((visibility("hidden")))

#endif
