// The calls that are wrapped only to give them care (interception.h), family by family. Whoever
// includes this says what to make of a row's names:
//
//   G1GC_LIBC(care, names...)    functions of libc
//   G1GC_KERNEL(care, names...)  system calls that a program may make through syscall()
//
// It names only functions that the oldest supported glibc has, since programs probe for newer ones.
// clang-format off
#define G1GC_BOTH(...) G1GC_LIBC(__VA_ARGS__) G1GC_KERNEL(__VA_ARGS__)

// Sleeps
G1GC_BOTH(waits(), nanosleep)
G1GC_BOTH(waits(), clock_nanosleep)
G1GC_BOTH(waits(), pause)
G1GC_LIBC(waits(), __nanosleep, sleep, usleep, thrd_sleep)

// Readiness
G1GC_BOTH(waits(array(0, 1, sizeof(pollfd))), poll)
G1GC_LIBC(waits(array(0, 1, sizeof(pollfd))), __poll, __poll_chk)
G1GC_BOTH(under_mask(3, array(0, 1, sizeof(pollfd))), ppoll)
G1GC_LIBC(under_mask(3, array(0, 1, sizeof(pollfd))), __ppoll_chk)
G1GC_BOTH(waits(blocks()), select)
G1GC_LIBC(waits(blocks()), __select)
G1GC_LIBC(under_mask(5, blocks()), pselect)
G1GC_KERNEL(waits(blocks()), pselect6)
G1GC_BOTH(waits(array(1, 2, sizeof(epoll_event))), epoll_wait)
G1GC_BOTH(under_mask(4, array(1, 2, sizeof(epoll_event))), epoll_pwait, epoll_pwait2)

// Signals
G1GC_LIBC(under_mask(0), sigsuspend, __sigsuspend)
G1GC_KERNEL(under_mask(0), rt_sigsuspend)
G1GC_LIBC(waits(), sigpause, __sigpause, __xpg_sigpause)
G1GC_LIBC(accepts(0), sigwait, sigwaitinfo, sigtimedwait)
G1GC_KERNEL(accepts(0), rt_sigtimedwait)
G1GC_BOTH(accepts(1), signalfd)
G1GC_KERNEL(accepts(1), signalfd4)
G1GC_LIBC(sets_mask(1), pthread_attr_setsigmask_np)
G1GC_LIBC(fills(), sigpending)

// Children
G1GC_LIBC(waits(), wait, __wait)
G1GC_LIBC(reaps(2), waitpid, __waitpid)
G1GC_LIBC(reaps(1), wait3)
G1GC_BOTH(reaps(2), wait4)
G1GC_BOTH(reaps(3), waitid)

// Semaphores, locks and message queues
G1GC_LIBC(waits(), sem_wait, sem_timedwait, sem_clockwait, lockf, lockf64)
G1GC_BOTH(waits(), semop, semtimedop, flock)
G1GC_KERNEL(waits(), futex, futex_waitv, msgsnd, mq_timedsend)
G1GC_BOTH(waits(blocks()), semctl)
G1GC_KERNEL(waits(blocks()), msgrcv, mq_timedreceive)
G1GC_BOTH(fills(), msgctl, shmctl)
G1GC_LIBC(fills(), mq_getattr, mq_setattr)

// Condition variables. glibc has two incompatible sets of these functions, so all of them go to the
// current one, whichever the program was linked against.
G1GC_LIBC(waits(), pthread_cond_wait, pthread_cond_timedwait, pthread_cond_clockwait, cnd_wait,
          cnd_timedwait, pthread_barrier_wait)
G1GC_LIBC(fills(nothing()), pthread_cond_signal, pthread_cond_broadcast, pthread_cond_destroy)

// Reading
G1GC_BOTH(waits(array(1, 2)), read, pread64, getdents64)
G1GC_LIBC(waits(array(1, 2)), __read, __read_chk, pread, __pread64, __pread_chk, __pread64_chk,
          getdirentries, getdirentries64)
G1GC_KERNEL(waits(array(1, 2)), getdents)
G1GC_BOTH(waits(vectors(1, 2)), readv, preadv, preadv2, process_vm_readv)
G1GC_LIBC(waits(vectors(1, 2)), preadv64, preadv64v2)
G1GC_BOTH(waits(array(0, 1)), getrandom)
G1GC_LIBC(waits(array(0, 1)), getentropy)
G1GC_LIBC(waits(), eventfd_read)
G1GC_LIBC(fills(items(0, 2)), fread, fread_unlocked, _IO_fread)
G1GC_LIBC(fills(items(0, 3)), __fread_chk, __fread_unlocked_chk)

// Writing
G1GC_BOTH(sends(Sends::kBytes), write)
G1GC_LIBC(sends(Sends::kBytes), __write)
G1GC_BOTH(sends(Sends::kVectors), writev, pwritev2)
G1GC_LIBC(sends(Sends::kVectors), pwritev64v2)
G1GC_BOTH(waits(nothing()), pwrite64, pwritev)
G1GC_LIBC(waits(nothing()), pwrite, __pwrite64, pwritev64, eventfd_write)
G1GC_BOTH(waits(), sendfile, splice, tee, copy_file_range)
G1GC_LIBC(waits(), sendfile64)
G1GC_BOTH(waits(vectors(1, 2)), vmsplice)

// Sockets
G1GC_BOTH(waits(), connect, accept, accept4)
G1GC_LIBC(waits(), __connect)
G1GC_BOTH(waits(array(1, 2)), recvfrom)
G1GC_LIBC(waits(array(1, 2)), recv, __recv_chk, __recvfrom_chk)
G1GC_BOTH(waits(message(1)), recvmsg)
G1GC_BOTH(waits(messages(1, 2)), recvmmsg)
G1GC_BOTH(sends(Sends::kBytes), sendto)
G1GC_LIBC(sends(Sends::kBytes), send, __send)
G1GC_BOTH(sends(Sends::kMessage), sendmsg)
G1GC_BOTH(sends(Sends::kMessages, array(1, 2, sizeof(mmsghdr))), sendmmsg)
G1GC_BOTH(fills(), socketpair, getsockname, getpeername)
G1GC_BOTH(fills(blocks()), getsockopt)
G1GC_LIBC(fills(blocks()), res_query, res_search, res_send, __res_query, __res_search, __res_send,
          res_nquery, res_nsearch, res_nsend, __res_nquery, __res_nsearch, __res_nsend)

// Asynchronous I/O
G1GC_LIBC(waits(nothing()), aio_suspend, aio_suspend64, gai_suspend)
G1GC_KERNEL(waits(array(3, 2, sizeof(io_event))), io_getevents, io_pgetevents)
G1GC_KERNEL(waits(), io_uring_enter)

// Files, which may be slow devices or lie on a network
G1GC_BOTH(waits(nothing()), open, openat, creat, close, fsync, fdatasync, sync, syncfs,
          sync_file_range, fallocate, truncate, ftruncate)
G1GC_LIBC(waits(nothing()), open64, __open, __open64, __open_2, __open64_2, openat64, __openat_2,
          __openat64_2, creat64, fallocate64, posix_fallocate, posix_fallocate64, truncate64,
          ftruncate64, tcdrain, tcsendbreak, tcsetattr)
G1GC_KERNEL(waits(nothing()), openat2)
G1GC_BOTH(controls(), ioctl)
G1GC_BOTH(waits(), fcntl)
G1GC_LIBC(waits(), fcntl64, __fcntl)
G1GC_BOTH(waits(), stat, fstat, lstat, statx, statfs, fstatfs)
G1GC_KERNEL(waits(), newfstatat)
G1GC_LIBC(waits(), stat64, fstat64, lstat64, fstatat, fstatat64, statfs64, fstatfs64, __xstat,
          __xstat64, __fxstat, __fxstat64, __lxstat, __lxstat64, __fxstatat, __fxstatat64)
G1GC_BOTH(waits(array(1, 2)), readlink, listxattr, llistxattr, flistxattr)
G1GC_BOTH(waits(array(2, 3)), readlinkat, getxattr, lgetxattr, fgetxattr)
G1GC_LIBC(waits(array(1, 2)), __readlink_chk)
G1GC_LIBC(waits(array(2, 3)), __readlinkat_chk)
G1GC_BOTH(fills(array(0, 1)), getcwd)
G1GC_LIBC(fills(blocks()), __getcwd_chk, __getwd_chk, ttyname_r, __ttyname_r_chk)
G1GC_BOTH(fills(), pipe, pipe2, name_to_handle_at)
G1GC_BOTH(fills(blocks()), quotactl, mincore)

// The process, the system and the time
G1GC_BOTH(fills(), uname, sysinfo, times, getrusage, getrlimit, getresuid, getresgid, capget,
          sched_getparam, sched_rr_get_interval, getcpu)
G1GC_LIBC(fills(), getrlimit64, prlimit, prlimit64, pthread_getname_np)
G1GC_BOTH(fills(blocks()), getgroups, sched_getaffinity)
G1GC_LIBC(fills(blocks()), __getgroups_chk, pthread_getaffinity_np, klogctl)
G1GC_KERNEL(fills(blocks()), syslog)
G1GC_BOTH(fills(), clock_gettime, clock_getres, gettimeofday, getitimer, setitimer, timerfd_gettime,
          timerfd_settime, adjtimex, clock_adjtime)
G1GC_LIBC(fills(), timer_gettime, timer_settime, ntp_adjtime)

#undef G1GC_BOTH
// clang-format on
