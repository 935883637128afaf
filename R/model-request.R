# What the user asked of a fitting function, which calls this with its `name` and match.call().
#   name, call, caller    `caller` is the frame in which the user wrote the call
#   formula, data, na_action
#   subset, vectors       unevaluated: `vectors` holds the weights, counts, groups and strata
#   settings              the values of the other arguments that were given
#
# In a refit, `formula` is a value of class "coppice_rows", and stands for all that concerns rows.
new_request <- function(name, call, frame = parent.frame(), caller = parent.frame(2L)) {
  given <- intersect(names(call), names(frame))
  written <- function(argument) eval(call("substitute", as.name(argument)), frame)
  vectors <- lapply(stats::setNames(nm = intersect(row_vector_names, given)), written)
  list(
    name = name, call = with_dots_written_out(call, caller), caller = caller,
    formula = if (!eval(quote(missing(formula)), frame)) frame$formula,
    data = frame$data, na_action = frame$na.action,
    subset = written("subset"), vectors = vectors[lengths(vectors) > 0L],
    settings = c(mget(without(given, not_settings), frame), eval(quote(list(...)), frame))
  )
}

# An argument that came through the `...` of a wrapper stands in a call as `..1`, which means
# nothing once the wrapper has returned. So it is replaced by what the wrapper's caller wrote.
with_dots_written_out <- function(call, caller) {
  for (i in which(vapply(call, is.name, NA))) {
    place <- as.integer(sub("^[.][.]([0-9]+)$|.*", "\\1", as.character(call[[i]])))
    if (!is.na(place)) call[i] <- written_dots(caller)[place]
  }
  call
}

# The expressions in the `...` that `frame` sees. They may belong to a function around it, as in
# `function(...) lapply(sizes, function(size) cart(..., minsplit = size))`.
written_dots <- function(frame) {
  while (exists("...", frame) && !exists("...", frame, inherits = FALSE)) frame <- parent.env(frame)
  as.list(substitute(list(...), frame))[-1L]
}

# These give the rows, or say how to run and what to keep. None changes the model that rows give.
not_settings <- c("formula", "data", "x", "y", "subset", "weights", "counts", "groups", "strata",
                  "threads", "distribute", "model", "keep_data")
