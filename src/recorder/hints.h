/* What the compiler is told about the path of a traced call. */
#ifndef RECORDER_HINTS_H
#define RECORDER_HINTS_H

#define INLINE static inline __attribute__((always_inline))
/* With these the common case runs in a straight line. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* Puts what a launch runs on few pages: between two launches a framework empties the TLB. */
#define HOT __attribute__((hot))

#endif
