# Errors and argument checks. Each check returns the value, cleaned.

abort <- function(..., class = NULL) {
  stop(errorCondition(paste0(...), class = c(class, "coppice_error")))
}

warn <- function(..., class = NULL) {
  warning(warningCondition(paste0(...), class = c(class, "coppice_warning")))
}

abort_argument <- function(name, ...) {
  abort("`", name, "` ", ..., class = "coppice_error_argument")
}

abort_data <- function(...) abort(..., class = "coppice_error_data")

abort_damaged <- function(part) {
  abort("The model is damaged: `", part, "` is not valid.",
        class = "coppice_error_model")
}

# Quotes names or labels for a message, and cuts a long list short.
enumerate <- function(x, quote = "`", most = 8L) {
  shown <- paste0(quote, utils::head(x, most), quote, collapse = ", ")
  if (length(x) > most) paste(shown, "and", length(x) - most, "more") else shown
}

count_of <- function(n, one, many = paste0(one, "s")) {
  paste(format(n, big.mark = ",", scientific = FALSE, trim = TRUE), c(many, one)[1L + (n == 1)])
}

is_number <- function(x) is.numeric(x) && length(x) == 1L && !is.na(x)

is_at_most <- function(x, most) is.numeric(x) && isTRUE(max(x, 0L) <= most)

describe_range <- function(min, max) {
  if (max < Inf) {
    paste(" from", min, "to", max)
  } else if (min > -Inf) {
    paste0(", ", min, " or more")
  }
}

check_number <- function(x, min = -Inf, max = Inf,
                         name = deparse(substitute(x))) {
  if (!is_number(x) || x < min || x > max) {
    abort_argument(name, "must be one number", describe_range(min, max), ".")
  }
  as.double(x)
}

# A count too large for an integer means "no limit", and is clamped.
check_count <- function(x, min = 0, max = Inf, name = deparse(substitute(x))) {
  if (!is_number(x) || x < min || x > max || x != trunc(x)) {
    abort_argument(name, "must be one whole number", describe_range(min, max),
                   ".")
  }
  as.integer(base::min(x, .Machine$integer.max))
}

check_flag <- function(x, name = deparse(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) abort_argument(name, "must be TRUE or FALSE.")
  isTRUE(x)
}

# Takes abbreviations, as match.arg() does.
check_choice <- function(x, choices, name = deparse(substitute(x))) {
  found <- if (is.character(x) && length(x) == 1L) pmatch(x, choices) else NA
  if (is.na(found)) {
    abort_argument(name, "must be one of ", enumerate(choices, "\""), ".")
  }
  choices[found]
}

# NULL, or a label for each row. Only the rows in `used` must have one that is not missing.
check_row_labels <- function(labels, n_rows, name, used = seq_len(n_rows)) {
  if (!is.null(labels) && (!is.atomic(labels) || length(labels) != n_rows || anyNA(labels[used]))) {
    abort_argument(name, "must be a label for each of the ", count_of(n_rows, "row"),
                   ", none missing.",
                   if (is.character(labels) && length(labels) == 1L) {
                     " Name a column without quotes."
                   })
  }
  labels
}

# Values named by exactly the wanted names go by name, and others by position. A misspelt name
# must not send the rest to the wrong places.
order_by_name <- function(given, wanted, name) {
  if (setequal(given, wanted)) {
    return(match(wanted, given))
  }
  # rpart names its priors 1, 2, ..., whatever the classes are.
  if (any(given %in% wanted & given != wanted & given != seq_along(given), na.rm = TRUE)) {
    abort_argument(name, "has names, but none for ", enumerate(setdiff(wanted, given), "\""), ".")
  }
  seq_along(wanted)
}

check_dots_empty <- function(...) {
  if (...length() == 0L) {
    return(invisible())
  }
  named <- setdiff(names(substitute(list(...))), "")
  if (length(named) == 0L) abort_argument("...", "holds an unnamed argument.")
  # New rows are `newdata` to predict(), and `data` to the tools that also read the response.
  own <- intersect(names(formals(sys.function(sys.parent()))), c("newdata", "data"))
  if (named[1L] %in% c("data", "newdata", "new_data") && length(own) > 0L) {
    abort_argument(named[1L], "is not an argument of this function. Give the rows as `", own[1L],
                   "`.")
  }
  abort_unknown_argument(named[1L])
}

abort_unknown_argument <- function(name) {
  abort_argument(name, "is not an argument of this function.")
}

# One result may not be larger than this, so that a mistake is refused at once.
check_fits_in_memory <- function(n_bytes, what) {
  limit <- getOption("coppice.max_bytes", 8e9)
  if (n_bytes > limit) {
    gigabytes <- function(x) format(signif(x / 1e9, 3L), big.mark = ",")
    abort(what, " would take ", gigabytes(n_bytes), " GB. The limit is ",
          gigabytes(limit), " GB, and the option `coppice.max_bytes` sets it.",
          class = "coppice_error_size")
  }
}

check_graphical_dots <- function(...) {
  unknown <- setdiff(names(list(...)), c("xlab", "ylab", "xlim", "ylim", "line",
                                         "outer", "asp", "pos", "offset",
                                         "main", "sub", "log", ""))
  if (length(unknown) > 0L) unknown <- setdiff(unknown, names(graphics::par()))
  if (length(unknown) > 0L) abort_unknown_argument(unknown[1L])
}

# Textbooks and packages have several names for each splitting criterion.
criterion_synonyms <- list(
  c("gain", "information", "entropy", "information_gain", "info_gain"),
  c("gain_ratio", "ratio"),
  c("gini", "gini_index"),
  c("accuracy", "misclassification", "error"),
  c("chisq", "chi_square", "chi_squared", "chi2"),
  c("variance", "squared_error", "mse", "anova")
)

# The one among `choices` that means the same as `name`, or else `name` itself.
own_criterion_name <- function(name, choices) {
  for (synonyms in criterion_synonyms) {
    if (is.character(name) && isTRUE(name %in% synonyms) && any(choices %in% synonyms)) {
      return(intersect(choices, synonyms))
    }
  }
  name
}
