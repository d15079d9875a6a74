/* EMBED(name, "path") puts a file, named from the project's root, into the program as the bytes
 * from `name` up to `name_end`, followed by a NUL. Say in the folder's build.mk that the object
 * depends on the file. */
#ifndef COALPIPE_BASE_EMBED_H
#define COALPIPE_BASE_EMBED_H

/* The linker of macOS may move or drop what follows a label, unless that is an .alt_entry. */
#ifdef __APPLE__
#define EMBED_SECTION "__TEXT,__const"
#define EMBED_LABEL(name) "_" #name
#define EMBED_END(name) ".alt_entry _" #name "\n_" #name
#else
#define EMBED_SECTION ".rodata"
#define EMBED_LABEL(name) #name
#define EMBED_END(name) #name
#endif

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection " EMBED_SECTION "\n.balign 64\n" EMBED_LABEL(                            \
        name) ":\n.incbin \"" path "\"\n" EMBED_END(name##_end) ":\n.byte 0\n.popsection");        \
    extern const char name[] __attribute__((visibility("hidden"))); /* NOLINT: a declarator */     \
    extern const char name##_end[] __attribute__((visibility("hidden")))

#endif
