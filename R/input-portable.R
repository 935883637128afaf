# A saved model must be small and work in a new R process, so it keeps neither
# the caller's frame nor values that do.call() put in its call.

# An environment with copies of just the functions and constants among `names`.
# `copies` pairs each function met so far with its new environment.
portable_environment <- function(names, home, copies = list()) {
  if (length(names) == 0L) {
    return(globalenv())
  }
  names <- grep("^[.][.]([.]|[0-9]+)$", unique(names), invert = TRUE,
                value = TRUE)
  # An argument that was never given has no value to copy.
  values <- lapply(names, function(name) {
    tryCatch(get0(name, home), error = function(e) NULL)
  })
  needed <- vapply(seq_along(names), function(i) {
    !is.null(values[[i]]) && !identical(values[[i]], baseenv()[[names[i]]])
  }, NA)
  if (!any(needed)) {
    return(globalenv())
  }
  values <- lapply(values[needed], portable_value, copies)
  list2env(stats::setNames(values, names[needed]), parent = globalenv())
}

portable_value <- function(value, copies) {
  if (typeof(value) != "closure" || isNamespace(environment(value))) {
    return(value)
  }
  known <- Find(function(copy) identical(copy$original, value), copies)
  frame <- known$frame %||% new.env(parent = globalenv())
  if (is.null(known)) {
    copies <- c(copies, list(list(original = value, frame = frame)))
    used <- codetools::findGlobals(value)
    parent.env(frame) <- portable_environment(used, environment(value), copies)
  }
  environment(value) <- frame
  utils::removeSource(value)
}

largest_inline_argument <- 2000 # bytes

portable_call <- function(call, name) {
  if (!is.language(call[[1L]])) call[[1L]] <- as.name(name)
  for (i in seq_along(call)[-1L]) {
    argument <- call[[i]]
    if (inherits(argument, "formula")) {
      attributes(argument) <- NULL
      call[[i]] <- argument
    } else if (!is.language(argument) && !is_small_constant(argument)) {
      call[[i]] <- as.name(paste0("<", names(call)[i], ">"))
    }
  }
  call
}

is_small_constant <- function(x) {
  if (is.list(x) && !is.data.frame(x)) {
    return(all(vapply(x, is_small_constant, NA)))
  }
  is.null(x) || is.atomic(x) && utils::object.size(x) <= largest_inline_argument
}
