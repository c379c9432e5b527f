/* Marks what the shared library exports. All else in it is hidden. */
#ifndef GPUSORT_EXPORT_H
#define GPUSORT_EXPORT_H

#define GPUSORT_API __attribute__((visibility("default")))

#endif
