#ifndef PTOOL_EXPORT_H
#define PTOOL_EXPORT_H

/* Marks what the shared library offers. All else in it is hidden. */
#define PTOOL_EXPORT __attribute__((visibility("default")))

#endif
