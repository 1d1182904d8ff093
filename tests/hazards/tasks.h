// Looking at every thread of the process, whoever started it.
#ifndef HAZARD_TASKS_H
#define HAZARD_TASKS_H

#include "hazard.h"

#include <glob.h>

static inline void expect_on_every_thread(const char* status_line) {
  glob_t tasks;
  REQUIRE(glob("/proc/self/task/*/status", 0, NULL, &tasks) == 0);
  for (size_t i = 0; i < tasks.gl_pathc; i++) {
    char status[8 * KIB] = "";
    int file = open(tasks.gl_pathv[i], O_RDONLY);
    REQUIRE(read(file, status, sizeof status - 1) > 0 && close(file) == 0);
    if (!strstr(status, status_line)) fail("%s lacks %s", tasks.gl_pathv[i], status_line);
  }
  globfree(&tasks);
}

#endif
