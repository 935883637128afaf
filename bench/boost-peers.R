# Runs the other boosters in an R process of their own. CatBoost is not on CRAN, and XGBoost needs a
# recent R, so COPPICE_PEERS_RSCRIPT may name the Rscript of another installation that has them:
#   micromamba create -p peers -c conda-forge r-lightgbm r-xgboost r-catboost
#   export COPPICE_PEERS_RSCRIPT=$PWD/peers/bin/Rscript

# Calls work(...) there. It may use this session's functions, but none of its packages.
in_peer_process <- function(work, ...) {
  files <- tempfile(c("job", "result"))
  on.exit(unlink(files))
  functions <- Filter(is.function, as.list(globalenv()))
  environment(work) <- globalenv()
  saveRDS(list(functions = functions, work = work, arguments = list(...)), files[1L],
          compress = FALSE)
  code <- paste("files <- commandArgs(TRUE); job <- readRDS(files[1L]);",
                "invisible(list2env(job$functions, globalenv()));",
                "saveRDS(do.call(job$work, job$arguments), files[2L])")
  rscript <- Sys.getenv("COPPICE_PEERS_RSCRIPT", file.path(R.home("bin"), "Rscript"))
  # An empty environment keeps this R's libraries from the other.
  kept <- shQuote(paste0(c("HOME=", "PATH="), Sys.getenv(c("HOME", "PATH"))))
  if (system2("env", c("-i", kept, shQuote(c(rscript, "-e", code, files)))) != 0L) {
    stop("A peer failed. Is COPPICE_PEERS_RSCRIPT set?", call. = FALSE)
  }
  readRDS(files[2L])
}

describe_peers <- function(packages) {
  in_peer_process(function(packages) {
    versions <- vapply(packages, function(p) format(utils::packageVersion(p)), "")
    paste0("In a process of their own, on R ", getRversion(), ", ran ",
           paste(packages, versions, collapse = " and "), ".")
  }, packages)
}
