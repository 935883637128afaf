withr::local_options(coppice.threads = 2L, .local_envir = teardown_env())
