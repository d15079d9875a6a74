/* Mutates one record of a stream and mends its length, so that a short header gets as much
 * attention as a long batch. Only libFuzzer links this. */
#include <signal.h>
#include <string.h>

#include "base/random.h"
#include "fuzz/targets.h"
#include "stream/codec.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* SIGUSR1 makes libFuzzer end in good order. */
static void stop(int number)
{
    (void)number;
    raise(SIGUSR1);
}

__attribute__((constructor)) static void stop_at_time_limit(void)
{
    signal(SIGXCPU, stop);
}

enum { STREAM_LEAD = MAGIC_SIZE + sizeof(uint32_t) };

/* The offset of a frame, drawn evenly from those of all the streams in the input, or 0. */
static size_t draw_frame(const uint8_t *data, size_t size, struct random *random)
{
    size_t drawn = 0, seen = 0;
    struct frame frame;
    for (size_t at = 1 + STREAM_LEAD; at + sizeof frame <= size;) {
        if (!memcmp(data + at, PART_MARK, sizeof frame)) {
            at += strlen(PART_MARK) + STREAM_LEAD;
            continue;
        }
        memcpy(&frame, data + at, sizeof frame);
        if (frame.size > size - at - sizeof frame) break;
        if (frame.size && random_below(random, ++seen) == 0) drawn = at;
        at += sizeof frame + frame.size;
    }
    return drawn;
}

/* Most changes of length are refused at once, so a few bytes are mostly changed where they lie. */
static void mutate_field(uint8_t *payload, size_t size, struct random *random)
{
    size_t start = random_below(random, size), length = MIN(size - start, 8);
    LLVMFuzzerMutate(payload + start, length, length);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    struct random random = {random_mix(seed)};
    uint64_t kind = random_below(&random, 8);
    size_t at = target_reads_streams() && size <= most ? draw_frame(data, size, &random) : 0;
    if (!at || kind == 0) return LLVMFuzzerMutate(data, size, most);

    struct frame frame;
    memcpy(&frame, data + at, sizeof frame);
    uint8_t *payload = data + at + sizeof frame;
    if (kind > 2) {
        mutate_field(payload, frame.size, &random);
        return size;
    }
    size_t after = size - at - sizeof frame - frame.size, room = most - size + frame.size;
    memmove(payload + room, payload + frame.size, after);
    frame.size = (uint32_t)LLVMFuzzerMutate(payload, frame.size, room);
    memmove(payload + frame.size, payload + room, after);
    memcpy(data + at, &frame, sizeof frame);
    return at + sizeof frame + frame.size + after;
}
