#include "base/overwrite.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <htslib/hfile.h>
#include <htslib/vcf.h>

#include "base/file_time.h"
#include "base/random.h"

enum role { INPUT, OUTPUT, ROLES };

struct file {
    uint64_t key;
    char *name; /* NULL for an earlier stage's input, and for standard output */
};

static struct files {
    struct file *items;
    size_t count, capacity;
} declared[ROLES];
static pthread_mutex_t declaring = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool own_output;

/* The time tells a file from a deleted one whose inode it has taken. */
static uint64_t key_of(const struct stat *file)
{
    const uint64_t fields[] = {(uint64_t)file->st_dev, file->st_ino,
                               (uint64_t)modified_at(file).tv_sec,
                               (uint64_t)modified_at(file).tv_nsec};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++) key = random_mix(key ^ fields[i]);
    return key;
}

static int refuse(const char *input, const char *output)
{
    if (!output)
        return fail("standard output goes to %s. Send it elsewhere: > empties a file before any "
                    "program can stop it, which -o never does",
                    input ? input : "an input of an earlier stage");
    if (!input) return fail("will not overwrite %s: it is an input of an earlier stage", output);
    if (!strcmp(input, output)) return fail("will not overwrite %s: it is an input", output);
    return fail("will not overwrite %s: it is an input, as %s", output, input);
}

static const struct file *find(const struct files *files, uint64_t key)
{
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].key == key) return &files->items[i];
    return NULL;
}

static int declare(enum role role, uint64_t key, const char *name)
{
    pthread_mutex_lock(&declaring);
    struct files *files = &declared[role];
    const struct file *other = find(&declared[role == INPUT ? OUTPUT : INPUT], key);
    int result = 0;
    if (other)
        result = role == INPUT ? refuse(name, other->name) : refuse(other->name, name);
    else if (!find(files, key))
        PUSH(files->items, files->count, files->capacity,
             (struct file){key, name ? xstrdup(name) : NULL});
    pthread_mutex_unlock(&declaring);
    return result;
}

int declare_input(const char *path)
{
    struct stat file;
    bool named = strcmp(path, "-") != 0;
    if (own_output || (named ? stat(path, &file) : fstat(STDIN_FILENO, &file)) < 0 ||
        !S_ISREG(file.st_mode))
        return 0;
    return declare(INPUT, key_of(&file), named ? path : "standard input");
}

int declare_indexed_input(const char *path)
{
    static const char *const suffixes[] = {"", ".tbi", ".csi", ".fai", ".gzi"};
    const char *index = strstr(path, HTS_IDX_DELIM);
    int length = (int)(index ? (size_t)(index - path) : strlen(path));
    int result = index ? declare_input(index + strlen(HTS_IDX_DELIM)) : 0;
    for (size_t i = 0; result == 0 && i < COUNT_OF(suffixes); i++) {
        char *name = xformat("%.*s%s", length, path, suffixes[i]);
        result = declare_input(name);
        free(name);
    }
    return result;
}

static bool has_genotypes(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    hFILE *bytes = fd < 0 ? NULL : hdopen(fd, "r");
    if (!bytes) return false;
    enum htsLogLevel level = hts_get_log_level();
    hts_set_log_level(HTS_LOG_OFF);
    htsFormat format;
    bool variants = hts_detect_format(bytes, &format) == 0 && format.category == variant_data;
    htsFile *file = variants ? hts_hopen(bytes, "-", "r") : NULL;
    bcf_hdr_t *header = file ? bcf_hdr_read(file) : NULL;
    bool found = header && bcf_hdr_nsamples(header) > 0;
    if (header) bcf_hdr_destroy(header);
    if (file) hts_close(file);
    if (!file) hclose_abruptly(bytes);
    hts_set_log_level(level);
    return found;
}

static int expect_writable_folder(const char *path)
{
    char *copy = xstrdup(path);
    int result = access(dirname(copy), W_OK | X_OK) < 0 ? fail("cannot write %s: %m", path) : 0;
    free(copy);
    return result;
}

int declare_output(const char *path)
{
    struct stat file;
    if (!path || !strcmp(path, "-")) {
        bool regular = fstat(STDOUT_FILENO, &file) == 0 && S_ISREG(file.st_mode);
        return regular ? declare(OUTPUT, key_of(&file), NULL) : 0;
    }
    if (stat(path, &file) < 0)
        return errno == ENOENT ? expect_writable_folder(path) : fail("cannot write %s: %m", path);
    if (S_ISDIR(file.st_mode)) return fail("cannot write %s: %s", path, strerror(EISDIR));
    if (!S_ISREG(file.st_mode)) return 0;
    /* Renaming would replace it all the same, and access() allows root anything. */
    if (!(file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) < 0)
        return fail("will not overwrite %s: it is read-only", path);
    if (declare(OUTPUT, key_of(&file), path) < 0) return -1;
    if (!has_genotypes(path)) return 0;
    return fail("will not overwrite %s: it holds genotypes, so it is an input; " FORGOTTEN_NAME,
                path);
}

void append_input_keys(struct bytes *keys)
{
    pthread_mutex_lock(&declaring);
    for (size_t i = 0; i < declared[INPUT].count; i++)
        bytes_append(keys, &declared[INPUT].items[i].key, sizeof(uint64_t));
    pthread_mutex_unlock(&declaring);
}

int declare_input_keys(const uint8_t *keys, size_t size)
{
    for (uint64_t key; !own_output && size >= sizeof key; keys += sizeof key, size -= sizeof key) {
        memcpy(&key, keys, sizeof key);
        if (declare(INPUT, key, NULL) < 0) return -1;
    }
    return 0;
}

struct strings replaced_files(void)
{
    struct strings names = {0};
    pthread_mutex_lock(&declaring);
    for (size_t i = 0; i < declared[OUTPUT].count; i++) {
        const struct file *output = &declared[OUTPUT].items[i];
        struct stat file;
        if (output->name && stat(output->name, &file) == 0 && key_of(&file) == output->key)
            strings_add(&names, output->name);
    }
    pthread_mutex_unlock(&declaring);
    return names;
}

void reading_own_output(bool reading)
{
    own_output = reading;
}

void forget_declared_files(void)
{
    pthread_mutex_lock(&declaring);
    for (struct files *files = declared; files < declared + ROLES; files++) {
        for (size_t i = 0; i < files->count; i++) free(files->items[i].name);
        free(files->items);
        *files = (struct files){0};
    }
    pthread_mutex_unlock(&declaring);
}
