// Whatever a program gives up, every thread of its process gives up, and collection goes on in it
// and in its children, which may no longer read their own pagemap.
// env:
// env: G1GC_STRESS=16m
#include "tasks.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void drop_root(void) {
  REQUIRE(initgroups("root", 12345) == 0);
  expect_on_every_thread("12345");
  REQUIRE(setegid(65534) == 0 && setresgid(65534, 65534, 65534) == 0);
  expect_on_every_thread("Gid:\t65534\t65534\t65534");
  REQUIRE(prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) == 0 && setresuid(65534, 65534, 65534) == 0);
  expect_on_every_thread("Uid:\t65534\t65534\t65534");
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct none[2] = {{0}};
  REQUIRE(syscall(SYS_capset, &header, none) == 0);
  expect_on_every_thread("CapPrm:\t0000000000000000");
}

int main(void) {
  void** old = make_pointer_block(4 * PAGE);
  churn_bytes(64 * MIB);
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0);
  expect_on_every_thread("NoNewPrivs:\t1");
  if (setgroups(0, NULL) == 0) drop_root();

  void** sparse = map_anonymous(1024 * MIB, MAP_PRIVATE | MAP_NORESERVE);
  pid_t child = fork();
  store_parcel(&old[1000], 1);
  store_parcel(&sparse[MIB], 2);
  churn();
  check_parcel(old[1000], 1, "stored without rights");
  check_parcel(sparse[MIB], 2, "held in a mapping without rights");
  if (child != 0) expect_exit(child, 0, "child without rights");
}
