withr::local_options(coppice.threads = 2L, .local_envir = teardown_env())

# processx, which callr uses, replaces parallel's handler of SIGCHLD. Without this, later forks are
# never reaped, and R waits ten seconds for them at exit. processx reads it as it loads.
withr::local_envvar(PROCESSX_NOTIFY_OLD_SIGCHLD = "true", .local_envir = teardown_env())
