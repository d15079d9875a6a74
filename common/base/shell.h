/* Words and command lines, quoted for a shell. */
#ifndef COALPIPE_BASE_SHELL_H
#define COALPIPE_BASE_SHELL_H

/* `word` as a shell would read it back, quoted only if need be. The caller frees it. */
char *shell_quoted(const char *word);

/* `name` and the quoted arguments after argv[0], in a static buffer: a long line is cut short. */
const char *shell_command(const char *name, int argc, char *const *argv);

#endif
