/* Puts a text file of the source tree into the binary, NUL-terminated, as `const char name[]`.
 * The path is relative to the tree's root; the build must list the file in OBJECT_DEPENDS. */
#ifndef BASE_EMBED_H
#define BASE_EMBED_H

#define EMBED_TEXT(name, path)                                                               \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char name[] /* NOLINT(bugprone-macro-parentheses) */ __attribute__((        \
        visibility("hidden")))

#endif
