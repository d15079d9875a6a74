#ifndef COALPIPE_BASE_SHELL_H
#define COALPIPE_BASE_SHELL_H

/* `word` as a shell would read it back, quoted only if need be. The caller frees it. */
char *shell_quoted(const char *word);

#endif
