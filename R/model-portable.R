# A saved model must be small and work in a new R process, so it keeps neither
# the caller's frame nor values that do.call() put in its call.

# An environment with copies of just the functions and constants among `names`.
# `copies` pairs each function met so far with its new environment.
portable_environment <- function(names, home, copies = list()) {
  names <- grep("^[.][.]([.]|[0-9]+)$", unique(names), invert = TRUE, value = TRUE)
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

portable_value <- function(value, copies = list()) {
  if (typeof(value) != "closure") {
    return(value)
  }
  if (isNamespace(environment(value))) {
    return(by_exported_name(value))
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

# A copy of one of coppice's own functions would be out of date in the next version, so it is
# replaced by a function that calls it by name.
by_exported_name <- function(fun) {
  home <- topenv()
  name <- if (identical(environment(fun), home)) {
    Find(function(name) identical(home[[name]], fun), getNamespaceExports(home))
  }
  if (is.null(name)) {
    return(fun)
  }
  body <- call_with_dots(call("::", quote(coppice), as.name(name)))
  as.function(c(alist(... = ), body), baseenv()) # nolint: spaces_inside_linter.
}

call_with_dots <- function(fun) as.call(c(fun, quote(...)))

# The values of a model's settings, which may be functions, formulas, or lists of those.
portable_settings <- function(settings, rows) {
  portable <- function(value, name) {
    if (is.function(value)) {
      copy <- portable_value(value)
      if (refers_to_data(copy, rows$table$n_rows)) unkept_function(name) else copy
    } else if (inherits(value, "formula")) {
      mentioned <- without(all.names(value), c(rows$schema$names, rows$schema$call_variables))
      `environment<-`(value, portable_environment(mentioned, environment(value)))
    } else if (is.list(value) && !is.object(value)) {
      lapply(value, portable, name)
    } else {
      value
    }
  }
  Map(portable, settings, names(settings))
}

largest_kept_values <- 1e5 # bytes

# Whether a function from portable_value() has brought along a table of `n_rows`, or much else.
refers_to_data <- function(copy, n_rows) {
  home <- environment(copy)
  if (is.null(home) || identical(home, topenv(home)) || identical(parent.env(home), globalenv())) {
    return(FALSE)
  }
  values <- Filter(Negate(is.function), as.list(parent.env(home)))
  any(vapply(values, function(x) is.data.frame(x) && nrow(x) >= n_rows, NA)) ||
    length(serialize(values, NULL)) > largest_kept_values
}

# Stands in for such a function, and explains itself if a refit should call it.
unkept_function <- function(name) {
  message <- paste0("The model cannot be fitted again, because its `", name, "` uses data that a ",
                    "model does not keep.")
  condition <- errorCondition(message, class = c("coppice_error_model", "coppice_error"))
  as.function(c(formals(function(...) NULL), call("stop", condition)), baseenv())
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
