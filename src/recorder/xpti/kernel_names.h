/* With its stream on, the SYCL runtime demangles a kernel's name anew at each submission. For a
 * short name that is a sixth of all that tracing adds, and for a template's it is most. */
#ifndef RECORDER_XPTI_KERNEL_NAMES_H
#define RECORDER_XPTI_KERNEL_NAMES_H

/* From now on, the library that holds this address gets a copy of its first answer for each name.
 * The rest of the program keeps the real demangler. */
void kernel_names_remember(const void *runtime);

#endif
