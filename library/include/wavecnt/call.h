/* The library's one entry, in C. A request is JSON, and so is the reply. docs/library.md describes both.
 *
 * Nothing is thrown, and any threads may call these at once. */
#ifndef WAVECNT_CALL_H
#define WAVECNT_CALL_H

#include <stddef.h>

#define WAVECNT_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): C names. */

struct wavecnt_bytes {
  const char* data;
  size_t size;
};

struct wavecnt_reply;

/* In the request, {"@bytes": N} may stand for any string, and means attached[N]. So code need be neither UTF-8 nor
 * escaped. They are only read, but for an array that the request calls writable. `stop` may be null; if another thread
 * sets it to 1, the call soon ends with an error.
 *
 * A bad request gives a reply too. It is null only if there is no memory for one. */
WAVECNT_API struct wavecnt_reply* wavecnt_call(const char* request, const struct wavecnt_bytes* attached, size_t count,
                                               const int* stop);

/* The part of a reply that a JSON pointer names, such as "/status": a string's own bytes, or anything else as JSON. A
 * zero byte follows them. `data` is null if there is no such part. They last as long as the reply does. Only one
 * thread at a time may use a reply. */
WAVECNT_API struct wavecnt_bytes wavecnt_get(struct wavecnt_reply* reply, const char* pointer);

WAVECNT_API void wavecnt_free(struct wavecnt_reply* reply);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
