"""The system calls that a submission may make, as a seccomp filter.

Landlock guards files. It leaves sockets, file modes and leaving the process group open, so this
filter lists what numerical Python needs, and every other call fails as if the kernel lacked it.
"""

import errno
import os
import socket

import pyseccomp as seccomp

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile copy_file_range
    creat close close_range dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate flock fadvise64
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    link linkat symlink symlinkat umask getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    brk mmap munmap mremap mprotect madvise msync mincore membarrier mbind get_mempolicy set_mempolicy
    futex set_robust_list set_tid_address rseq arch_prctl restart_syscall
    clone fork vfork execve execveat exit exit_group wait4 waitid
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait rt_sigsuspend sigaltstack pause
    alarm setitimer getitimer timer_create timer_settime timer_gettime timer_delete
    timerfd_create timerfd_settime timerfd_gettime eventfd eventfd2
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    recvfrom recvmsg getsockname getpeername getsockopt setsockopt shutdown
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrandom
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getresuid getresgid getgroups
    uname sysinfo getrusage getrlimit getpriority getcpu capget sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_max sched_get_priority_min sendto sendmsg
"""
# These succeed and do nothing: `shutil.copy` and `subprocess` make them, and would fail otherwise.
_IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat
    setxattr lsetxattr fsetxattr setsid setpgid
"""
_REFUSED = "socket connect bind listen truncate"
_SIGNALS = "kill tgkill"
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # is it a terminal, blocking, close-on-exec
_FCNTLS = (*range(8), 36, 37, 38, 1030, 1031, 1032)  # flags, locks and copies; none that sends signals
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_INT = 0xFFFFFFFF  # the kernel ignores the upper half of an `int` argument


def build_filter(*, signals_are_scoped: bool) -> seccomp.SyscallFilter:
    """Where Landlock does not keep signals inside the sandbox, a process may signal only itself."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: seccomp.Arg) -> None:
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(action, name, *conditions)

    def equal(argument: int, value: int, mask: int = _INT) -> seccomp.Arg:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    add(seccomp.ALLOW, _ALLOWED)
    add(seccomp.ERRNO(0), _IGNORED)
    add(seccomp.ERRNO(errno.EACCES), _REFUSED)
    # Before Linux 6.2, Landlock lets a file that may only be read be emptied by opening it with O_TRUNC.
    for name, flags in (("open", 1), ("openat", 2)):
        for value, mask in ((0, os.O_TRUNC), (os.O_WRONLY, os.O_ACCMODE), (os.O_RDWR, os.O_ACCMODE)):
            add(seccomp.ALLOW, name, equal(flags, value, mask))
    # asyncio needs a connected pair. A datagram pair could be aimed at another socket's path.
    add(seccomp.ALLOW, "socketpair", equal(0, socket.AF_UNIX), equal(1, socket.SOCK_STREAM, 0xF))
    add(seccomp.ALLOW, "prlimit64 sched_setaffinity", equal(0, 0))  # of itself only
    for request in _IOCTLS:
        add(seccomp.ALLOW, "ioctl", equal(1, request))
    for option in (_PR_SET_NAME, _PR_GET_NAME):
        add(seccomp.ALLOW, "prctl", equal(0, option))
    for command in _FCNTLS:
        add(seccomp.ALLOW, "fcntl", equal(1, command))
    add(seccomp.ALLOW, _SIGNALS, *([] if signals_are_scoped else [equal(0, os.getpid())]))
    return rules
