// The setuid family, which signals every thread, works during collections. Run as root, the program
// gives up its privileges, and no thread may keep them.
#include <dirent.h>
#include <sys/stat.h>
#include "hazard.h"

static void check_every_thread_runs_as(uid_t user) {
  DIR* tasks = opendir("/proc/self/task");
  REQUIRE(tasks);
  for (struct dirent* task; (task = readdir(tasks));) {
    struct stat owner;
    if (task->d_name[0] != '.' && fstatat(dirfd(tasks), task->d_name, &owner, 0) == 0 &&
        owner.st_uid != user)
      fail("thread %s still runs as user %u", task->d_name, owner.st_uid);
  }
  closedir(tasks);
}

int main(void) {
  void** old = make_pointer_block(4 * PAGE);
  start_churn();
  do {
    REQUIRE(setgid(getgid()) == 0 && seteuid(geteuid()) == 0);
    usleep(100);
  } while (churning());
  finish_churn();

  // Only a privileged process may become another user.
  REQUIRE(setuid(65534) == 0 || errno == EPERM || errno == EINVAL);
  check_every_thread_runs_as(geteuid());
  store_parcel(&old[1000], 1);
  churn();
  check_parcel(old[1000], 1, "stored after setuid");
}
