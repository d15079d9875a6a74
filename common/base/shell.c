#include "base/shell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { COMMAND_SIZE = 1 << 14 };

char *shell_quoted(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%^";
    static const char apostrophe[] = "'\\''";
    if (*word && !word[strspn(word, plain)]) return xstrdup(word);
    char *quoted = NEW(char, strlen(apostrophe) * strlen(word) + sizeof "''"), *end = quoted;
    *end++ = '\'';
    for (; *word; word++) end = *word == '\'' ? stpcpy(end, apostrophe) : put_text(end, word, 1);
    *end = '\'';
    return quoted;
}

const char *shell_command(const char *name, int argc, char *const *argv)
{
    static char command[COMMAND_SIZE];
    FILE *text = fmemopen(command, sizeof command - 1, "w");
    if (!text) return name;
    fputs(name, text);
    for (int i = 1; i < argc; i++) {
        char *word = shell_quoted(argv[i]);
        fputc(' ', text);
        for (const char *c = word; *c; c++) fputc((unsigned char)*c < ' ' ? '?' : *c, text);
        free(word);
    }
    fclose(text);
    return command;
}
